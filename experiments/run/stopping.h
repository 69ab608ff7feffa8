/* When a run ends before its last round: by the rule of `rounds: auto`, or because nothing in it works. */
#ifndef EXPERIMENTS_RUN_STOPPING_H
#define EXPERIMENTS_RUN_STOPPING_H

#include "experiments/run/stored_run.h"

/* The look of `rounds: auto` after ROUNDS whole rounds. */
bool stopping_look(struct stored_run *run, size_t rounds, bool *stop, struct error *err);

/* The causes of failure while no trial has worked. {0} is ready to use. */
struct futility {
    bool anything_worked;
    struct failure_cause *causes;
    size_t count;
};
/* Counts TRIAL in, and fails once all of CELL_COUNT cells, or ten trials, have failed for one cause. */
bool futility_check(struct futility *futility, const struct store_trial *trial, size_t cell_count, struct arena *arena,
                    struct error *err);

#endif
