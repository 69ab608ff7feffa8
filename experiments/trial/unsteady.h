/* The flag `unsteady`. */
#ifndef EXPERIMENTS_TRIAL_UNSTEADY_H
#define EXPERIMENTS_TRIAL_UNSTEADY_H

#include "experiments/trial/recorder.h"

/* Raises it if the series that were recorded show that the load's rate did not hold. SETTINGS is the cell. */
void unsteady_review(struct recorder *recorder, const struct node *settings);

#endif
