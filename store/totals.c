/* Summaries of a run's measuring trials. */
#include <math.h>

#include "store/cells.h"
#include "store/trial_rows.h"

bool store_get_totals(struct store *store, int64_t run, struct store_totals *totals, struct error *err)
{
    *totals = (struct store_totals){0};
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT count(*), count(cause), count(DISTINCT nullif(round, 0)), count(reason), count(cause || reason),"
        " total(testbed = '" STORE_REUSED "'), total(testbed = '" STORE_REUSED "' AND repeat)"
        " FROM trials t LEFT JOIN set_aside a ON a.run = t.run AND trial = id"
        " WHERE t.run = ? AND purpose = 'measure' AND NOT replaced",
        sql_integer(run));
    while (sql_next(&rows)) {
        totals->trials = sql_get_size(&rows);
        totals->failed = sql_get_size(&rows);
        totals->rounds = sql_get_size(&rows);
        totals->aside = sql_get_size(&rows);
        totals->aside_failed = sql_get_size(&rows);
        totals->reused = sql_get_size(&rows);
        totals->reused_beside = sql_get_size(&rows);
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

bool store_get_secondary(struct store *store, int64_t run, struct arena *arena, bool **secondary, struct error *err)
{
    size_t count = 0;
    *secondary = NULL;
    struct sql_rows rows = SQL_ROWS(
        store, "SELECT secondary FROM metrics WHERE run = ? AND purpose = 'measure' ORDER BY id", sql_integer(run));
    while (sql_next(&rows))
        *ARENA_PUSH(arena, *secondary, count) = sql_get_integer(&rows);
    return sql_check(store, err);
}

bool store_get_failures(struct store *store, int64_t run, size_t most, struct arena *arena,
                        struct store_failure **failures, size_t *count, struct error *err)
{
    *failures = NULL;
    *count = 0;
    struct sql_rows rows =
        SQL_ROWS(store,
                 "SELECT name, cause, count(*), min(t.id) FROM counted_trials t JOIN cells c ON c.id = cell"
                 " WHERE t.run = ? AND cause NOTNULL"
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
    struct sql_rows rows =
        SQL_ROWS(store,
                 "SELECT name, detail, count(*), min(id) FROM counted_trials JOIN trial_flags ON trial = id"
                 " WHERE run = ?"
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

bool store_get_cells(struct store *store, int64_t run, const char *cell, const char *metric, struct arena *arena,
                     struct store_cell_total **cells, size_t *count, struct error *err)
{
    *cells = NULL;
    *count = 0;
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT name, trials, failed, numbers, mean, low, high FROM cells LEFT JOIN ("
        "  SELECT cell, count(*) trials, count(cause) failed, count(value) numbers, avg(value) mean, min(value) low,"
        "   max(value) high"
        "  FROM counted_trials LEFT JOIN trial_values ON trial = id"
        "   AND metric = (SELECT id FROM metrics WHERE run = ?1 AND purpose = 'measure' AND name = ?2)"
        "  WHERE run = ?1 GROUP BY cell"
        ") ON cell = id WHERE run = ?1 AND name = coalesce(?3, name) AND (planned OR trials) ORDER BY id",
        sql_integer(run), sql_text(metric), sql_text(cell));
    while (sql_next(&rows)) {
        struct store_cell_total *total = ARENA_PUSH(arena, *cells, *count);
        total->cell = sql_get_text(&rows, arena);
        total->trials = sql_get_size(&rows);
        total->failed = sql_get_size(&rows);
        bool any = sql_get_integer(&rows);
        total->mean = any ? sql_get_real(&rows) : NAN;
        total->min = any ? sql_get_real(&rows) : NAN;
        total->max = any ? sql_get_real(&rows) : NAN;
    }
    return sql_check(store, err);
}

bool store_get_values(struct store *store, int64_t run, const char *metric, struct arena *arena,
                      struct store_value **values, size_t *count, struct error *err)
{
    *values = NULL;
    *count = 0;
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT name, levels, round, value NOTNULL, value FROM counted_trials t CROSS JOIN cells c ON c.id = cell"
        " LEFT JOIN trial_values ON trial = t.id"
        "  AND metric = (SELECT id FROM metrics WHERE run = ?1 AND purpose = 'measure' AND name = ?2)"
        " WHERE t.run = ?1 ORDER BY t.id",
        sql_integer(run), sql_text(metric));
    while (sql_next(&rows)) {
        struct store_value *value = ARENA_PUSH(arena, *values, *count);
        value->cell = cells_get(&rows, arena);
        value->round = sql_get_size(&rows);
        value->value = sql_get_integer(&rows) ? sql_get_real(&rows) : NAN;
    }
    return sql_check(store, err);
}

bool store_get_evidence(struct store *store, int64_t run, const char *cell, struct arena *arena,
                        struct store_evidence_total **totals, size_t *count, struct error *err)
{
    *totals = NULL;
    *count = 0;
    struct sql_rows rows =
        SQL_ROWS(store,
                 "SELECT host, phase, setting, wanted, observed, status, count(DISTINCT trial), max(trial)"
                 " FROM trials t CROSS JOIN cells c ON c.id = cell CROSS JOIN trial_evidence ON trial = t.id"
                 " WHERE t.run = ? AND purpose = 'measure' AND NOT replaced AND name = coalesce(?, name)"
                 " GROUP BY host, setting, wanted, status ORDER BY host != 'server', host, setting, wanted, status",
                 sql_integer(run), sql_text(cell));
    while (sql_next(&rows)) {
        struct store_evidence_total *total = ARENA_PUSH(arena, *totals, *count);
        total->evidence = trial_get_evidence(&rows, arena);
        total->trials = sql_get_size(&rows);
    }
    return sql_check(store, err);
}
