/* One trial on a station: tune, start, prove, load, prove again, stop. */
#ifndef EXPERIMENTS_TRIAL_TRIAL_H
#define EXPERIMENTS_TRIAL_TRIAL_H

#include "experiments/bed/bed.h"
#include "experiments/load/load.h"
#include "remote/host/process.h"

struct trial;

/* Watches the server during the measured window, as a profiler does. Each callback is optional, and false fails the
 * trial. If `server_ready` was called then so is `server_stopping`, whatever happened between them. */
struct trial_observer {
    bool (*server_ready)(void *context, struct trial *trial, struct error *err);
    bool (*window_opens)(void *context, struct trial *trial, struct error *err);
    bool (*window_closes)(void *context, struct trial *trial, struct error *err);
    bool (*server_stopping)(void *context, struct trial *trial, struct error *err);
    void *context;
};

struct trial_order {
    enum store_purpose purpose;
    size_t round, repeat;
    struct cell cell;
    bool boot;  /* it is the first of a boot group */
    bool brief; /* only to see that it works: the load is cut short where the tool allows */
};

/* What commands on one post get. */
struct trial_post {
    const struct post *post;
    const struct build *build; /* or NULL */
    struct process_variable *variables;
    size_t variable_count;
};

struct trial {
    struct arena *arena;
    struct station *station;
    struct trial_order order;
    const struct trial_observer *observer;
    const struct node *settings; /* the cell, resolved */
    struct trial_post *posts;    /* with the station's: the server's first */
    struct store_trial record;

    bool started;           /* its first hooks were reached, so its last ones are due */
    struct process *server; /* while it runs; else NULL */
    struct container *container;
    const char *identity; /* the token with which this perfexp-server answers */
    struct hook_process *hooks;
    size_t hook_count;
    struct counters *counters;
    struct load_result load;
};

/* Runs the trial and fills TRIAL, in ARENA. A trial that fails is true, with its cause in trial->record. False means
 * that there is nothing to record and the run cannot go on: a lost host, a failed reboot, an interrupt. */
bool trial_run(struct trial *trial, struct station *station, const struct trial_order *order,
               const struct trial_observer *observer, struct arena *arena, struct error *err);

/* The two ends of a trial, for `hold`: up to a server that is ready, and from there. Call trial_end whatever
 * trial_begin returned, and hand it that outcome as OK with its error. */
bool trial_begin(struct trial *trial, struct station *station, const struct trial_order *order, struct arena *arena,
                 struct error *err);
bool trial_end(struct trial *trial, bool ok, struct error *err);

#endif
