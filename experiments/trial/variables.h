/* The variables through which values reach a role's commands. */
#ifndef EXPERIMENTS_TRIAL_VARIABLES_H
#define EXPERIMENTS_TRIAL_VARIABLES_H

#include "experiments/roles/deployment.h"

/* Those of one of a cell's ROLES. The ones that depend on a trial's hosts and round are "". */
struct variables variables_of_role(const struct matrix *matrix, const struct cell *cell, const struct node *settings,
                                   const struct roles *roles, const struct role *role, struct arena *arena);
/* Gives each deployment its variables, with all of their values. */
void variables_fill(const struct matrix *matrix, const struct cell *cell, const struct node *settings, size_t round,
                    struct deployments *deployments, struct arena *arena);

#endif
