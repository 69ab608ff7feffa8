/* A run's place in the store. Whether to begin, resume or extend is settled at once, but nothing is written until a
 * test bed has been reached and found to be the one that the run began on. */
#ifndef EXPERIMENTS_RUN_STORED_RUN_H
#define EXPERIMENTS_RUN_STORED_RUN_H

#include "experiments/builds/build.h"
#include "experiments/run/edits.h"
#include "experiments/run/reuse.h"
#include "experiments/run/workers.h"
#include "store/store.h"

struct stored_run {
    const struct run_request *request;
    struct arena *arena;
    struct store *store;
    struct store_run row;          /* as it is to be stored; its id is 0 until a new run has begun */
    const struct store_run *past;  /* what was stored of the run that goes on, or NULL */
    struct store_fact *past_facts; /* of the hosts that gave its numbers */
    size_t past_fact_count;
    struct builder *builder;
    struct edits edits;
    const char *why_new;         /* the edit for which an unfinished run does not go on, or NULL */
    struct reuse_source *reused; /* for a new run that takes over trials, or NULL */
    double opened_s;             /* clock_now_s */
    bool begun;
    const char **notes;
    size_t note_count, stored_notes;
};

/* The hash by which a run is found: of the matrix, the commits that BUILDER has pinned, and the test bed's shape. */
bool stored_run_identity(const struct matrix *matrix, struct builder *builder, struct arena *arena,
                         const char **identity, struct error *err);
/* Pins the plan's sources in BUILDER and claims the run. Call stored_run_close whatever it returns. */
bool stored_run_open(struct stored_run *self, const struct run_request *request, struct builder *builder,
                     struct arena *arena, struct error *err);
/* For each test bed once it is reached. Refuses hosts unlike those that the run began on. */
bool stored_run_admit(struct stored_run *self, const struct store_fact *facts, size_t count, struct error *err);
/* Before a worker's facts are admitted: sets its `hosts` and `first_hosts`. */
void stored_run_name_hosts(const struct stored_run *self, struct worker *worker);
/* After each trial: notes the files that commands name and that have changed meanwhile. */
bool stored_run_watch_files(struct stored_run *self, struct error *err);
/* Warns of TEXT and keeps it for the findings, unless it was said before. */
bool stored_run_note(struct stored_run *self, const char *text, struct error *err);
bool stored_run_add_source(struct stored_run *self, const struct store_source *source, struct error *err);
/* For `compare`, which must not pass over such a run. It does nothing unless the run's rounds had begun. */
void stored_run_record_failure(struct stored_run *self, const char *cause);
void stored_run_close(struct stored_run *self);
/* What reads the matrix of RUN again. ROWS has only the schema. */
struct matrix_request stored_run_matrix_request(const struct store_run *run, struct matrix_request rows);

#endif
