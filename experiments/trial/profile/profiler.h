/* Samples a service's host with perf during a trial's measured window. The trial gets folded stacks, and the metrics
 * and flags of base/profile_names.h. Without perf, or without the right to kernel stacks, it gets what can be had, and
 * the run a note that says so. */
#ifndef EXPERIMENTS_TRIAL_PROFILE_PROFILER_H
#define EXPERIMENTS_TRIAL_PROFILE_PROFILER_H

#include "experiments/trial/observer.h"

/* For one trial. SERVICE is one of DEPLOYMENTS. */
struct observer *profiler_observer(const struct deployment *service, const struct deployments *deployments,
                                   struct recorder *recorder);

#endif
