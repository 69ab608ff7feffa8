/* The section `hooks`: the user's commands at fixed points of a trial. */
#ifndef EXPERIMENTS_TRIAL_HOOKS_H
#define EXPERIMENTS_TRIAL_HOOKS_H

#include "experiments/trial/trial.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema hook_rows[];

/* Whether the cell has hooks at POINT, such as "after_ready". */
bool hooks_exist(const struct trial *trial, const char *point);
/* Runs them in order, and stops at one that fails. What they leave in the background lives until hooks_stop. */
bool hooks_run(struct trial *trial, const char *point, struct error *err);
/* Ends what hooks left running, and adds their output to the trial. */
bool hooks_stop(struct trial *trial, struct error *err);

#endif
