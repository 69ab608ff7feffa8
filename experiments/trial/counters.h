/* What the hosts did during the measured window: CPU use, stolen time, and throttling by the cloud. */
#ifndef EXPERIMENTS_TRIAL_COUNTERS_H
#define EXPERIMENTS_TRIAL_COUNTERS_H

#include <sched.h>

#include "experiments/trial/observer.h"

/* For one trial. It reads every host at once, at each edge of the window, and records metrics, evidence and flags. */
struct observer *counters_observer(const struct deployments *deployments, struct recorder *recorder);
/* METRIC, if the load has to report it; NULL if it comes from here, in a cell with these ROLES. */
const char *counters_leave_to_load(const char *metric, const struct roles *roles);

/* What happened on some CPUs between two outputs of counters.sh. */
struct counter_change {
    double ticks;          /* of all those CPUs together */
    double busy, stolen;   /* shares of the ticks */
    const char *throttled; /* such as "pps_allowance_exceeded +12"; NULL if the host has no such counters */
};
struct counter_change counters_compare(const char *before, const char *after, const cpu_set_t *cpus,
                                       struct arena *arena);

#endif
