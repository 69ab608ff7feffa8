/* What the hosts did during the measured window, and in each second of it. */
#ifndef EXPERIMENTS_TRIAL_COUNTERS_COUNTERS_H
#define EXPERIMENTS_TRIAL_COUNTERS_COUNTERS_H

#include "experiments/trial/observer.h"

/* The section `counters`. */
extern const struct schema counters_row;

/* For one trial, whose cell has these SETTINGS. It reads every host at once at each edge of the window, has each take
 * samples in between, and records metrics, series, evidence and flags. */
struct observer *counters_observer(const struct node *settings, const struct deployments *deployments,
                                   struct recorder *recorder);
/* METRIC, if the load has to report it; NULL if it comes from here, in a cell with these ROLES. */
const char *counters_leave_to_load(const char *metric, const struct roles *roles);

#endif
