/* How far a run has come. */
#include <stdlib.h>
#include <string.h>

#include "store/sql.h"

bool store_get_round(struct store *store, int64_t run, enum store_purpose purpose, size_t number, struct arena *arena,
                     struct store_round *round, struct error *err)
{
    *round = (struct store_round){0};
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT name, testbed, repeat, attempt, cause NOTNULL"
                                    " FROM trials t INDEXED BY trials_by_slot CROSS JOIN cells c ON c.id = cell"
                                    " WHERE t.run = ? AND purpose = ? AND round = ? AND NOT replaced"
                                    " ORDER BY name, repeat",
                                    sql_integer(run), sql_text(store_purpose_name(purpose)), sql_integer(number));
    while (sql_next(&rows)) {
        struct store_outcome *outcome = ARENA_PUSH(arena, round->outcomes, round->count);
        outcome->cell = sql_get_text(&rows, arena);
        outcome->testbed = sql_get_text(&rows, arena);
        outcome->repeat = sql_get_size(&rows);
        outcome->attempt = sql_get_size(&rows);
        outcome->failed = sql_get_integer(&rows);
    }
    return sql_check(store, err);
}

static int compare_outcomes(const void *left, const void *right)
{
    const struct store_outcome *a = left, *b = right;
    int order = strcmp(a->cell, b->cell);
    return order ? order : (a->repeat > b->repeat) - (a->repeat < b->repeat);
}

const struct store_outcome *store_round_find(const struct store_round *round, const char *cell, size_t repeat)
{
    struct store_outcome wanted = {.cell = cell, .repeat = repeat};
    return round->count ? bsearch(&wanted, round->outcomes, round->count, sizeof wanted, compare_outcomes) : NULL;
}

bool store_get_totals(struct store *store, int64_t run, struct store_totals *totals, struct error *err)
{
    *totals = (struct store_totals){0};
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT count(*), count(cause), count(DISTINCT nullif(round, 0)) FROM trials"
                                    " WHERE run = ? AND purpose = 'measure' AND NOT replaced",
                                    sql_integer(run));
    while (sql_next(&rows)) {
        totals->trials = sql_get_size(&rows);
        totals->failed = sql_get_size(&rows);
        totals->rounds = sql_get_size(&rows);
    }
    return sql_check(store, err);
}

bool store_get_metrics(struct store *store, int64_t run, struct arena *arena, const char ***names, size_t *count,
                       struct error *err)
{
    *names = sql_texts(
        SQL_ROWS(store, "SELECT name FROM metrics WHERE run = ? AND purpose = 'measure' ORDER BY id", sql_integer(run)),
        arena, count);
    return sql_check(store, err);
}

bool store_get_failures(struct store *store, int64_t run, size_t most, struct arena *arena,
                        struct store_failure **failures, size_t *count, struct error *err)
{
    *failures = NULL;
    *count = 0;
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT name, cause, count(*), min(t.id) FROM trials t JOIN cells c ON c.id = cell"
                                    " WHERE t.run = ? AND purpose = 'measure' AND NOT replaced AND cause NOTNULL"
                                    " GROUP BY cell, cause ORDER BY min(t.id) LIMIT ?",
                                    sql_integer(run), sql_integer(most));
    while (sql_next(&rows)) {
        struct store_failure *failure = ARENA_PUSH(arena, *failures, *count);
        failure->cell = sql_get_text(&rows, arena);
        failure->cause = sql_get_text(&rows, arena);
        failure->count = sql_get_size(&rows);
        failure->first_trial = sql_get_integer(&rows);
    }
    return sql_check(store, err);
}

bool store_get_flags(struct store *store, int64_t run, struct arena *arena, struct store_flag_total **flags,
                     size_t *count, struct error *err)
{
    *flags = NULL;
    *count = 0;
    /* Beside min(), SQLite takes `detail` from the row that has the minimum. */
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT name, detail, count(*), min(id) FROM trials JOIN trial_flags ON trial = id"
                                    " WHERE run = ? AND purpose = 'measure' AND NOT replaced"
                                    " GROUP BY name ORDER BY count(*) DESC, name",
                                    sql_integer(run));
    while (sql_next(&rows)) {
        struct store_flag_total *total = ARENA_PUSH(arena, *flags, *count);
        total->flag.name = sql_get_text(&rows, arena);
        total->flag.detail = sql_get_text(&rows, arena);
        total->count = sql_get_size(&rows);
    }
    return sql_check(store, err);
}
