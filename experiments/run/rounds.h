/* Which measuring trial each worker runs next. A round belongs to one test bed from its first trial to its last, so
 * that a slower test bed shifts a round and not an effect. What the store already has is skipped. */
#ifndef EXPERIMENTS_RUN_ROUNDS_H
#define EXPERIMENTS_RUN_ROUNDS_H

#include "experiments/run/stored_run.h"
#include "experiments/run/workers.h"
#include "experiments/trial/trial.h"

struct rounds {
    struct stored_run *run;
    const struct workers *workers;
    size_t last;   /* the last that may be begun; `rounds: auto` raises it at each look */
    size_t unseen; /* the first that nobody has looked at */
    bool complete;
    struct waiting_round *waiting; /* looked at and unfinished, but in nobody's hands */
    size_t waiting_count;
    struct held_round *held; /* for each worker */
    struct batches *batches; /* in place of all those, if the design chooses its cells; else NULL */
    struct run_progress progress;
};

/* The run must have begun. Call rounds_close whatever it returns. */
bool rounds_open(struct rounds *rounds, struct stored_run *run, const struct workers *workers, struct error *err);
/* *FOUND is false if WORKER has nothing to do for now. When nothing is left for anybody, the run is marked finished
 * and `complete` is set. */
bool rounds_next(struct rounds *rounds, const struct worker *worker, struct trial_order *order, bool *found,
                 struct error *err);
/* Takes back the round of a worker that cannot go on. */
void rounds_reclaim(struct rounds *rounds, const struct worker *worker);
void rounds_close(struct rounds *rounds);

#endif
