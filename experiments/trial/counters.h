/* What the hosts did during the measured window: CPU use, stolen time, and throttling by the cloud. */
#ifndef EXPERIMENTS_TRIAL_COUNTERS_H
#define EXPERIMENTS_TRIAL_COUNTERS_H

#include <sched.h>

#include "experiments/trial/trial.h"

/* Reads every host at once, at the window's start and then at its end. */
bool counters_read(struct trial *trial, struct error *err);
/* Adds the metrics, evidence and flags that follow from the two readings. */
void counters_record(struct trial *trial);
/* Whether METRIC comes from here, and so not from the load. */
bool counters_give(const char *metric);

/* What happened on some CPUs between two outputs of trial_counters. */
struct counter_change {
    double ticks;          /* of all those CPUs together */
    double busy, stolen;   /* shares of the ticks */
    const char *throttled; /* such as "pps_allowance_exceeded +12"; NULL if the host has no such counters */
};
struct counter_change counters_compare(const char *before, const char *after, const cpu_set_t *cpus,
                                       struct arena *arena);

#endif
