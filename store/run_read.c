/* Reading a run's description. */
#include <inttypes.h>

#include "store/sql.h"

static void get_fixed_part(struct sql_rows *rows, struct arena *arena, struct store_run *run)
{
    run->uid = sql_get_text(rows, arena);
    run->identity = sql_get_text(rows, arena);
    run->shard = sql_get_size(rows);
    run->shards = sql_get_size(rows);
    run->design = sql_get_text(rows, arena);
    run->seed = (uint64_t)sql_get_integer(rows);
    run->imported = sql_get_integer(rows);
    run->version = sql_get_text(rows, arena);
    run->started_s = sql_get_real(rows);
    run->planned_cells = sql_get_size(rows);
    run->layouts = sql_get_size(rows);
}

static void get_changing_part(struct sql_rows *rows, struct arena *arena, struct store_run *run)
{
    run->finished = sql_get_integer(rows);
    run->ended_s = sql_get_real(rows);
    run->first_rounds = sql_get_size(rows);
    run->rounds = sql_get_size(rows);
    run->auto_rounds = sql_get_integer(rows);
    run->name = sql_get_text(rows, arena);
    run->label = sql_get_text(rows, arena);
    run->about = sql_get_text(rows, arena);
    run->command = sql_get_text(rows, arena);
    run->matrix_path = sql_get_text(rows, arena);
    run->matrix_text = sql_get_text(rows, arena);
    run->matrix_resolved = sql_get_text(rows, arena);
    run->metric = sql_get_text(rows, arena);
    run->better = sql_get_text(rows, arena);
    run->scale = sql_get_text(rows, arena);
    run->margin = sql_get_real(rows);
    run->alpha = sql_get_real(rows);
}

static void get_factors(struct store *store, struct arena *arena, struct store_run *run)
{
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT name, about, cost, context, target, overrides, layouts FROM factors WHERE run = ? ORDER BY factor",
        sql_integer(run->id));
    while (sql_next(&rows)) {
        struct factor factor = {.name = sql_get_text(&rows, arena)};
        factor.about = sql_get_text(&rows, arena);
        factor.cost = sql_get_real(&rows);
        factor.context = sql_get_integer(&rows);
        factor.target = sql_get_size(&rows);
        factor.overrides = (uint64_t)sql_get_integer(&rows);
        factor.layouts = sql_get_size(&rows);
        factor.levels = sql_texts(SQL_ROWS(store, "SELECT name FROM levels WHERE run = ? AND factor = ? ORDER BY level",
                                           sql_integer(run->id), sql_integer(run->factor_count)),
                                  arena, &factor.level_count);
        if (factor.target >= factor.level_count)
            sql_note(store, SQLITE_CORRUPT);
        *ARENA_PUSH(arena, run->factors, run->factor_count) = factor;
    }
}

static void get_exclusions(struct store *store, struct arena *arena, struct store_run *run)
{
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT position, factor, level, negated FROM exclusion_terms WHERE run = ? ORDER BY exclusion, position",
        sql_integer(run->id));
    struct store_exclusion *exclusion = NULL;
    while (sql_next(&rows)) {
        if (sql_get_integer(&rows) == 0 || !exclusion)
            exclusion = ARENA_PUSH(arena, run->exclusions, run->exclusion_count);
        struct factor_term term = {.factor = sql_get_size(&rows)};
        term.level = sql_get_size(&rows);
        term.negated = sql_get_integer(&rows);
        if (term.factor >= run->factor_count || term.level >= run->factors[term.factor].level_count)
            sql_note(store, SQLITE_CORRUPT);
        *ARENA_PUSH(arena, exclusion->terms, exclusion->count) = term;
    }
}

static const char **get_arguments(struct store *store, int64_t run, const char *flag, struct arena *arena,
                                  size_t *count)
{
    return sql_texts(SQL_ROWS(store, "SELECT value FROM arguments WHERE run = ? AND flag = ? ORDER BY position",
                              sql_integer(run), sql_text(flag)),
                     arena, count);
}

/* How the run has gone since it began. */
static void get_course(struct store *store, struct arena *arena, struct store_run *run)
{
    struct sql_rows rows =
        SQL_ROWS(store, "SELECT rounds FROM starts WHERE run = ? ORDER BY rowid", sql_integer(run->id));
    while (sql_next(&rows)) {
        size_t rounds = sql_get_size(&rows);
        run->extensions += run->most_rounds && rounds > run->most_rounds;
        run->most_rounds = rounds > run->most_rounds ? rounds : run->most_rounds;
    }
    if (!run->extensions) /* a merged run has not all of its shards' starts */
        run->extensions = run->rounds > run->first_rounds;
    rows = SQL_ROWS(store,
                    "SELECT (SELECT reason FROM set_aside WHERE run = ?1 AND trial = 0),"
                    " (SELECT value FROM state WHERE run = ?1 AND key = '" STORE_FAILURE_KEY "')",
                    sql_integer(run->id));
    while (sql_next(&rows)) {
        run->set_aside = sql_get_text(&rows, arena);
        run->failure = sql_get_text(&rows, arena);
    }
}

bool store_get_run(struct store *store, int64_t id, struct arena *arena, struct store_run *run, struct error *err)
{
    *run = (struct store_run){.id = id};
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT uid, identity, shard, shards, design, seed, imported, version, started, planned_cells, layouts,"
        " ended IS NOT NULL, ended, first_rounds, rounds, auto_rounds, name, label, about, command,"
        " matrix_path, matrix_text, matrix_resolved, metric, better, scale, margin, alpha"
        " FROM runs WHERE id = ?",
        sql_integer(id));
    if (!sql_next(&rows))
        return sql_check(store, err) && error_input(err, "'%s' has no run %" PRId64, store->path, id);
    get_fixed_part(&rows, arena, run);
    get_changing_part(&rows, arena, run);
    sql_stop(&rows);
    get_factors(store, arena, run);
    if (run->factor_count > STORE_MAX_FACTORS)
        sql_note(store, SQLITE_CORRUPT);
    get_exclusions(store, arena, run);
    get_course(store, arena, run);
    run->sets = get_arguments(store, id, "set", arena, &run->set_count);
    run->withouts = get_arguments(store, id, "without", arena, &run->without_count);
    return sql_check(store, err);
}
