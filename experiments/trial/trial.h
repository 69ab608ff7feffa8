/* One trial on a bed: tune, start, prove, load, prove again, stop. */
#ifndef EXPERIMENTS_TRIAL_TRIAL_H
#define EXPERIMENTS_TRIAL_TRIAL_H

#include "experiments/bed/bed.h"
#include "experiments/trial/hooks.h"
#include "experiments/trial/service.h"

struct trial_order {
    enum store_purpose purpose;
    size_t round, repeat;
    struct cell cell;
    const char *profiled; /* with STORE_PROFILE, the service that is sampled, which the cell must have */
    bool boot;            /* it is the first of a boot group */
    bool confirming;      /* it measures a search's choice, or its reference, afresh */
    bool brief;           /* only to see that it works: the load is cut short where the tool allows */
};

/* Only trial.c changes it. Each step has its own state, and is given only the parts that it needs. */
struct trial {
    struct bed *bed;
    struct trial_order order;
    const struct node *settings; /* the cell, resolved */
    struct recorder recorder;
    struct deployments deployments;
    struct hooks hooks;
    struct service *services; /* in the order of their start */
    size_t service_count;
    struct observer **observers;
    size_t observer_count;
    const char **units;         /* systemd's before its first command, if it has commands of the user's */
    bool started;               /* its first hooks were reached, so its last ones are due */
    bool measured;              /* its load was run, so it must end with the main metric */
    const char *metric_lacking; /* as in struct load_result */
    double load_failed_s;       /* clock_now_s when the load failed, or 0 */
};

/* Runs the trial and fills RESULT, in ARENA. A trial that fails is true, with its cause in the result. False means that
 * there is nothing to record and the run cannot go on: a lost host, a failed reboot, an interrupt. */
bool trial_run(struct bed *bed, const struct trial_order *order, struct arena *arena, struct store_trial *result,
               struct error *err);

/* The two ends of a trial, for `hold` and `check`: up to services that are ready, and from there. Call trial_end
 * whatever trial_begin returned, and hand it that outcome as OK with its error. TRIAL must not move in between. */
bool trial_begin(struct trial *trial, struct bed *bed, const struct trial_order *order, struct arena *arena,
                 struct error *err);
bool trial_end(struct trial *trial, bool ok, struct error *err);

#endif
