/* The SQLite file that holds runs; docs/store.md describes its format.
 *
 * Each call that writes is one durable transaction: all of it is stored or none. Text may hold any bytes, and is
 * stored as valid UTF-8 (base/utf8.h); artefacts keep their bytes. A child made by fork must neither use nor close
 * its parent's store, and holds none of its claims. RUN is always a run's `id`. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "store/rows/source.h"

struct store;

/* "measure", "pilot" or "profile". */
const char *store_purpose_name(enum store_purpose purpose);

enum store_mode {
    STORE_READ,  /* sees the file as it was when opened, and creates or changes nothing, in it or beside it */
    STORE_WRITE, /* creates the file, or migrates it */
};

/* A foreign file, one from a newer perfexp, and for STORE_READ a missing one, are ERROR_INPUT and stay untouched. */
bool store_open(const char *path, enum store_mode mode, struct store **store, struct error *err);
/* Takes NULL too. Ends the store's claims. */
void store_close(struct store *store);
const char *store_path(const struct store *store);
/* Whether PATH is a file that starts as SQLite's do. */
bool store_is_database(const char *path);

/* ---- Writing ---- */

/* From now on SECRET becomes *** in all free text and logs that are stored. */
void store_mask(struct store *store, const char *secret);

/* Makes this the only writer of runs with this identity and shard (0 for none), until it closes or dies. Fails at
 * once if another lives. Call it before store_latest_run, so that two cannot both decide to begin. */
bool store_claim(struct store *store, const char *identity, size_t shard, struct error *err);

/* The planned cells, asked for one at a time. What `get` gives need only last until it is called again. */
struct store_plan {
    size_t cell_count;
    struct store_cell (*get)(void *context, size_t index);
    void *context;
};
/* A label must not look like a run's number, `NAME~1` or `FILE:RUN`; one that does is ERROR_INPUT. */
bool store_check_label(const char *label, struct error *err);
/* Adds an unfinished run and sets run->id. PLAN may be NULL. */
bool store_add_run(struct store *store, struct store_run *run, const struct store_plan *plan, struct error *err);
/* For resuming or extending run->id, which becomes unfinished. A NULL label keeps the one that it has. */
bool store_update_run(struct store *store, const struct store_run *run, struct error *err);
/* Every trial has been tried. ROUNDS is how many the whole run came to, which `rounds: auto` decides late. */
bool store_finish_run(struct store *store, int64_t run, size_t rounds, struct error *err);

/* Sets trial->id and trial->attempt. The cell need not be a planned one. It costs one fsync. */
bool store_add_trial(struct store *store, int64_t run, struct store_trial *trial, struct error *err);
/* Marks the round's own measuring trials as replaced. Call it before another test bed runs a half-done round again, so
 * that a round never mixes two test beds, not even if that one is interrupted too. */
bool store_void_round(struct store *store, int64_t run, size_t round, struct error *err);

/* Each replaces the fact of the same test bed, host and name. */
bool store_add_facts(struct store *store, int64_t run, const struct store_fact *facts, size_t count, struct error *err);
/* Replaces the build of the same test bed, host and key; a NULL log keeps the one that was stored. */
bool store_add_build(struct store *store, int64_t run, const struct store_build *build, struct error *err);
/* A warning that the run's findings repeat, as a sentence. It replaces the note with the same KEY; a NULL KEY is the
 * text itself. */
bool store_add_note(struct store *store, int64_t run, const char *key, const char *text, struct error *err);
/* What a resumed run must find again, such as resolved refs. */
bool store_set_state(struct store *store, int64_t run, const char *key, const char *value, struct error *err);

/* The key of the state that says why a run ended unfinished. Resuming it clears that. */
#define STORE_FAILURE_KEY "failure"
/* The `testbed` of a trial that was taken over from another run, and the key of the state that names that run. Its
 * repeat is 1 where its round is to measure the cell again. */
#define STORE_REUSED "reused"
/* Of the state that holds the matrix's limits, as --limits takes them. */
#define STORE_LIMITS_KEY "limits"

/* A NULL LABEL takes it away. */
bool store_set_label(struct store *store, int64_t run, const char *label, struct error *err);
bool store_remove_note(struct store *store, int64_t run, const char *key, struct error *err);
/* Keeps a measuring trial out of all that is analysed or, with a TRIAL of 0, the run out of all that a name stands for.
 * A NULL REASON brings it back. */
bool store_set_aside(struct store *store, int64_t run, int64_t trial, const char *reason, struct error *err);
/* All of it, or nothing. No later run gets its number. */
bool store_delete_run(struct store *store, int64_t run, struct error *err);

/* Makes one transaction of the writes between them. If one of those fails, call store_rollback. */
bool store_begin(struct store *store, struct error *err);
bool store_commit(struct store *store, struct error *err);
void store_rollback(struct store *store);

/* ---- Reading, in either mode. Results live in ARENA. ---- */

/* *RUN is the latest run with this identity and shard (both 0 for none), or 0. */
bool store_latest_run(struct store *store, const char *identity, size_t shard, size_t shards, int64_t *run,
                      struct error *err);
/* NAME is a number, a label, a matrix's name (its latest finished run), NAME~N (N before that), or NULL for the
 * latest run. ERROR_INPUT if there is none. */
bool store_find_run(struct store *store, const char *name, int64_t *run, struct error *err);
bool store_list_runs(struct store *store, struct arena *arena, int64_t **runs, size_t *count, struct error *err);
/* The runs of that name, oldest first, but for shards and those that are set aside. */
bool store_list_named(struct store *store, const char *name, struct arena *arena, int64_t **runs, size_t *count,
                      struct error *err);
bool store_get_run(struct store *store, int64_t id, struct arena *arena, struct store_run *run, struct error *err);
/* Whether another open store holds the run's claim. */
bool store_is_claimed(struct store *store, const struct store_run *run);

/* *VALUE is NULL if KEY was never set. */
bool store_get_state(struct store *store, int64_t run, const char *key, struct arena *arena, const char **value,
                     struct error *err);
/* The trials that are set aside. */
bool store_get_asides(struct store *store, int64_t run, struct arena *arena, struct store_aside **asides, size_t *count,
                      struct error *err);
/* These four give what they list in the order in which it was first added. */
bool store_get_sources(struct store *store, int64_t run, struct arena *arena, struct store_source **sources,
                       size_t *count, struct error *err);
bool store_get_facts(struct store *store, int64_t run, struct arena *arena, struct store_fact **facts, size_t *count,
                     struct error *err);
bool store_get_builds(struct store *store, int64_t run, struct arena *arena, struct store_build **builds, size_t *count,
                      struct error *err);
struct store_note {
    const char *key, *text;
};
bool store_get_notes(struct store *store, int64_t run, struct arena *arena, struct store_note **notes, size_t *count,
                     struct error *err);
/* The names of the metrics that the run's measuring trials reported, in the order in which they first did. */
bool store_get_metrics(struct store *store, int64_t run, struct arena *arena, const char ***names, size_t *count,
                       struct error *err);
/* For each of those, whether it is secondary in every trial that has it. */
bool store_get_secondary(struct store *store, int64_t run, struct arena *arena, bool **secondary, struct error *err);

/* The latest attempt in a slot. */
struct store_outcome {
    const char *cell, *testbed;
    size_t repeat, attempt;
    bool failed;
};
struct store_round {
    struct store_outcome *outcomes; /* sorted by cell, with strcmp, and repeat */
    size_t count;
};
/* What of a round is done: its trials that were not replaced. The time does not grow with the other rounds. */
bool store_get_round(struct store *store, int64_t run, enum store_purpose purpose, size_t number, struct arena *arena,
                     struct store_round *round, struct error *err);
/* NULL if the slot is still to be run. */
const struct store_outcome *store_round_find(const struct store_round *round, const char *cell, size_t repeat);

/* Of the measuring trials that were not replaced. */
struct store_totals {
    size_t trials, failed;        /* `trials` counts the failed ones too */
    size_t rounds;                /* that have any */
    size_t reused, reused_beside; /* of those; and of these, the ones that leave their cell's slot free */
    size_t aside, aside_failed;   /* of those: set aside, and so left out of all that follows */
};
bool store_get_totals(struct store *store, int64_t run, struct store_totals *totals, struct error *err);

/* Up to MOST failures among them, in the order in which they first happened. */
bool store_get_failures(struct store *store, int64_t run, size_t most, struct arena *arena,
                        struct store_failure **failures, size_t *count, struct error *err);

bool store_get_flags(struct store *store, int64_t run, struct arena *arena, struct store_flag_total **flags,
                     size_t *count, struct error *err);

/* Those of them in one cell, and their values of one metric, which are NAN where there are none. */
struct store_cell_total {
    const char *cell;
    size_t trials, failed;
    double mean, min, max;
};
/* For each planned cell, in the plan's order, and any other that has trials. CELL is the only one wanted, or NULL. */
bool store_get_cells(struct store *store, int64_t run, const char *cell, const char *metric, struct arena *arena,
                     struct store_cell_total **cells, size_t *count, struct error *err);

/* One metric of each of them, in their order: NAN where there is none. It is much quicker than store_each_trial. */
struct store_value {
    struct store_cell cell;
    size_t round;
    double value;
};
bool store_get_values(struct store *store, int64_t run, const char *metric, struct arena *arena,
                      struct store_value **values, size_t *count, struct error *err);

/* Those of them in which one setting had one status. `observed` and `phase` are as one of the latest rows has them. */
struct store_evidence_total {
    struct store_evidence evidence;
    size_t trials;
};
bool store_get_evidence(struct store *store, int64_t run, const char *cell, struct arena *arena,
                        struct store_evidence_total **totals, size_t *count, struct error *err);

/* ---- Streaming. What a visitor is given lasts until it returns; on false, it has filled ERR and the walk ends. ----
 */

enum store_part {
    STORE_METRICS = 1,
    STORE_EVIDENCE = 2,
    STORE_FLAGS = 4,
    STORE_BOOTS = 8,
    STORE_ARTEFACTS = 16,
    STORE_SERIES = 32,
    STORE_ALL_PARTS = 63,
};

/* {0} is the measuring trials that were neither replaced nor set aside, failed ones too, without their parts. */
struct store_filter {
    enum store_purpose purpose;
    bool everything;      /* every purpose, and the others too */
    int64_t trial;        /* only this one, unless 0 */
    const char *cell;     /* only this cell's, unless NULL */
    unsigned parts;       /* which of enum store_part to fill in */
    const char *artefact; /* with STORE_ARTEFACTS, only the one of this name, unless NULL */
};

typedef bool store_trial_visitor(void *context, const struct store_trial *trial, struct error *err);
/* In the order in which they were stored. */
bool store_each_trial(struct store *store, int64_t run, const struct store_filter *filter, store_trial_visitor *visit,
                      void *context, struct error *err);

typedef bool store_cell_visitor(void *context, const struct store_cell *cell, struct error *err);
/* The planned cells, in the plan's order. */
bool store_each_planned_cell(struct store *store, int64_t run, store_cell_visitor *visit, void *context,
                             struct error *err);

#endif
