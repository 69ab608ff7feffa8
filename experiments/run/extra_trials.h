/* A run's trials outside its rounds, which are the pilot's, the profiles, or a chooser's. One test bed runs them all,
 * in order. */
#ifndef EXPERIMENTS_RUN_EXTRA_TRIALS_H
#define EXPERIMENTS_RUN_EXTRA_TRIALS_H

#include "experiments/run/run.h"
#include "experiments/trial/trial.h"

struct extra_trials {
    struct trial_order *orders;
    size_t count;
    size_t expected;    /* about how many more a chooser will add */
    struct cell *cells; /* each once */
    size_t cell_count;
};

struct extra_trials extra_trials_plan(const struct run_request *request, struct arena *arena);
/* A trial's one value: the matrix's metric, or the geometric mean of those that it matches; else NAN. */
double extra_trials_value(const struct matrix *matrix, const struct store_trial *trial);

#endif
