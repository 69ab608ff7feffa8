/* Samples the server's host with perf during a trial's measured window. The trial gets folded stacks, and the metrics
 * and flags of base/profile_names.h. Without perf, or without the right to kernel stacks, it gets what can be had, and
 * the run a note that says so. */
#ifndef EXPERIMENTS_TRIAL_PROFILE_PROFILER_H
#define EXPERIMENTS_TRIAL_PROFILE_PROFILER_H

#include "experiments/trial/trial.h"

/* For one trial. */
const struct trial_observer *profiler_observer(struct arena *arena);

#endif
