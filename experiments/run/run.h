/* A run: finds it in the store or begins it, hands its trials to the test beds, and records what comes back. */
#ifndef EXPERIMENTS_RUN_RUN_H
#define EXPERIMENTS_RUN_RUN_H

#include "experiments/design/design.h"
#include "store/rows/trial.h"

struct run_progress {
    size_t done, total; /* trials, with those that were stored before a resume */
    size_t failed;
    const char *outlook; /* of a design that chooses its cells: the best so far, or what is open. Or NULL */
};

/* Text lasts until the callback returns, and holds no secret. */
struct run_listener {
    void (*status)(void *context, const char *text);
    void (*warning)(void *context, const char *text); /* each one once */
    /* When trials begin, with no TRIAL, and after each is stored. */
    void (*progress)(void *context, struct run_progress progress, const struct store_trial *trial);
    void *context;
};

struct extra_trials;
struct stored_run;

/* For a run whose trials depend on its results. */
struct run_chooser {
    /* Asked when all that it chose has been run, and first of all. It adds orders to TRIALS, or none to end the run. */
    bool (*choose)(void *context, struct stored_run *run, struct extra_trials *trials, struct error *err);
    void *context;
    const char *design; /* for people */
};

struct run_request {
    const struct plan *plan;
    const char *db;
    const char *label;   /* or NULL */
    const char *command; /* the command line, for the record */
    bool fresh;          /* begin a new run even if one could be resumed */
    bool retry_failed;
    const char *reuse;                 /* the name of a run whose trials a new one takes over, or NULL */
    const struct matrix_request *rows; /* with that, for reading its matrix */
    size_t shard, shards;              /* both 0 for the whole run */

    /* What to run: the pilot alone; what a chooser says; or the rounds, the profiles, or both in that order. */
    const struct run_chooser *chooser;
    bool pilot, measure;
    const struct cell *profiled;
    size_t profiled_count;
    const char *profiled_service; /* one that all those cells have; NULL for the server */
    size_t profile_repeats;       /* of each cell; 0 for 1 */

    struct run_listener listener;
};

struct run_outcome {
    int64_t run;   /* 0 if no host was reached, and nothing is stored */
    size_t failed; /* of the run's measuring trials, and of the other trials of this call */
    bool finished;
    double *pilot[2]; /* the metric under each of the two labels, by round; NAN where the trial failed */
};

/* True if every trial was tried and the hosts are restored, however many trials failed. OUTCOME, in ARENA, is filled
 * either way. Call interrupt_catch first. */
bool run_experiment(const struct run_request *request, struct arena *arena, struct run_outcome *outcome,
                    struct error *err);

#endif
