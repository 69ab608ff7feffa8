/* The variables through which values reach a trial's commands. */
#ifndef EXPERIMENTS_TRIAL_VARIABLES_H
#define EXPERIMENTS_TRIAL_VARIABLES_H

#include "experiments/trial/trial.h"

/* Fills post->variables. Its build must be known. */
void variables_fill(const struct trial *trial, struct trial_post *post);
void variables_add(struct arena *arena, struct trial_post *post, const char *name, const char *value);
/* Or NULL. */
const char *variables_get(const struct trial_post *post, const char *name);
/* The names that the commands of a cell will have, ending with NULL. */
const char **variables_names(const struct matrix *matrix, const struct cell *cell, const struct node *settings,
                             struct arena *arena);

#endif
