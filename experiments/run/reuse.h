/* `run --reuse`: which trials of an earlier run a new one takes over. analysis/reuse.c allows for their other day. */
#ifndef EXPERIMENTS_RUN_REUSE_H
#define EXPERIMENTS_RUN_REUSE_H

#include "experiments/run/edits.h"
#include "experiments/run/run.h"

struct reuse_source {
    const struct plan *plan; /* the new run's */
    struct arena *arena;
    struct store *store;
    struct store_run run;
    struct store_fact *facts;
    size_t fact_count;
    struct reused_cell *cells; /* sorted by their old names */
    size_t cell_count;
};

/* Finds the run that the request names, and those of its cells that the plan has too. It is ERROR_INPUT if there is
 * none, or if they were measured with other files or sources. */
bool reuse_open(struct reuse_source *source, const struct run_request *request, struct store *store,
                const struct edits *edits, struct arena *arena, struct error *err);
/* Adds their trials to the run TARGET. */
bool reuse_copy(const struct reuse_source *source, int64_t target, struct error *err);

#endif
