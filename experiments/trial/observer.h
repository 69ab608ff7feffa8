/* An observer looks at a trial's hosts during the measured window, as the counters and the profiler do. It is a struct
 * whose first field is this one. False from a callback fails the trial. */
#ifndef EXPERIMENTS_TRIAL_OBSERVER_H
#define EXPERIMENTS_TRIAL_OBSERVER_H

#include "experiments/load/load.h"
#include "experiments/trial/recorder.h"

struct observer {
    /* Every service is ready, and no load runs yet. May be NULL. */
    bool (*begin)(struct observer *observer, struct error *err);
    /* Over a slow link, tells of the window ahead of its edges, as load.h has it. May be NULL. */
    bool (*schedule)(struct observer *observer, struct load_schedule schedule, struct error *err);
    /* The window OPENS, or closes. */
    bool (*edge)(struct observer *observer, bool opens, struct error *err);
    /* Records what it saw, and cleans up. It is called whatever went wrong before, and LOAD is then NULL. */
    bool (*end)(struct observer *observer, const struct load_result *load, struct error *err);
};

#endif
