/* Adding a run, and changing its description. */
#include <string.h>

#include "base/clock.h"
#include "store/cells.h"
#include "store/sql.h"

bool store_check_label(const char *label, struct error *err)
{
    if (label[strspn(label, "0123456789")] == '\0')
        return error_input(err, "the label '%s' would be taken for a run's number; put a letter in it", label);
    if (strpbrk(label, ":~"))
        return error_input(err, "the label '%s' holds ':' or '~', which have meanings in a SOURCE; leave them out",
                           label);
    return true;
}

static void add_factor(struct store *store, int64_t run, size_t index, const struct factor *factor)
{
    SQL_RUN(store,
            "INSERT INTO factors (run, factor, name, context, target, overrides, layouts) VALUES (?, ?, ?, ?, ?, ?, ?)",
            sql_integer(run), sql_integer(index), sql_text(factor->name), sql_integer(factor->context),
            sql_integer(factor->target), sql_integer(factor->overrides), sql_integer(factor->layouts));
    for (size_t i = 0; i < factor->level_count; i++)
        SQL_RUN(store, "INSERT INTO levels VALUES (?, ?, ?, ?)", sql_integer(run), sql_integer(index), sql_integer(i),
                sql_text(factor->levels[i]));
}

static void add_exclusion(struct store *store, int64_t run, size_t index, const struct store_exclusion *exclusion)
{
    for (size_t i = 0; i < exclusion->count; i++) {
        const struct factor_term *term = &exclusion->terms[i];
        SQL_RUN(store, "INSERT INTO exclusion_terms VALUES (?, ?, ?, ?, ?, ?)", sql_integer(run), sql_integer(index),
                sql_integer(i), sql_integer(term->factor), sql_integer(term->level), sql_integer(term->negated));
    }
}

static void set_arguments(struct store *store, int64_t run, const char *flag, const char *const *values, size_t count)
{
    SQL_RUN(store, "DELETE FROM arguments WHERE run = ? AND flag = ?", sql_integer(run), sql_text(flag));
    for (size_t i = 0; i < count; i++)
        SQL_RUN(store, "INSERT INTO arguments VALUES (?, ?, ?, ?)", sql_integer(run), sql_text(flag), sql_integer(i),
                sql_prose(values[i]));
}

/* Resuming keeps the command, since one with --retry-failed would not reproduce the run; extending does not. */
static void describe(struct store *store, const struct store_run *run)
{
    SQL_RUN(store,
            "UPDATE runs SET ended = NULL, first_rounds = min(first_rounds, ?1), rounds = ?1, auto_rounds = ?,"
            " name = ?, label = coalesce(?, label), about = ?,"
            " command = CASE WHEN rounds = ?1 THEN command ELSE ? END, matrix_path = ?, matrix_text = ?,"
            " matrix_resolved = ?, metric = ?, better = ?, scale = ?, margin = ?, alpha = ? WHERE id = ?",
            sql_integer(run->rounds), sql_integer(run->auto_rounds), sql_text(sql_or_empty(run->name)),
            sql_text(run->label), sql_prose(run->about), sql_prose(run->command), sql_text(run->matrix_path),
            sql_prose(run->matrix_text), sql_prose(run->matrix_resolved), sql_text(run->metric), sql_text(run->better),
            sql_text(run->scale), sql_real(run->margin), sql_real(run->alpha), sql_integer(run->id));
    for (size_t i = 0; i < run->factor_count; i++)
        SQL_RUN(store, "UPDATE factors SET about = ?, cost = ? WHERE run = ? AND name = ?",
                sql_prose(run->factors[i].about), sql_real(run->factors[i].cost), sql_integer(run->id),
                sql_text(run->factors[i].name));
    SQL_RUN(store, "DELETE FROM state WHERE run = ? AND key = '" STORE_FAILURE_KEY "'", sql_integer(run->id));
    set_arguments(store, run->id, "set", run->sets, run->set_count);
    set_arguments(store, run->id, "without", run->withouts, run->without_count);
    SQL_RUN(store, "INSERT INTO starts VALUES (?, ?, ?, ?, ?)", sql_integer(run->id), sql_real(clock_wall_s()),
            sql_text(PERFEXP_VERSION), sql_prose(run->command), sql_integer(run->rounds));
}

bool store_add_run(struct store *store, struct store_run *run, const struct store_plan *plan, struct error *err)
{
    if (run->label && !store_check_label(run->label, err))
        return false;
    size_t planned_cells = plan ? plan->cell_count : 0;
    sql_begin(store);
    run->id = SQL_INSERT(
        store,
        "INSERT INTO runs (id, identity, shard, shards, design, seed, imported, version, started,"
        " first_rounds, planned_cells, layouts) VALUES ((SELECT 1 + max((SELECT coalesce(max(id), 0) FROM runs),"
        " (SELECT coalesce(max(id), 0) FROM deleted_runs))), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        sql_text(run->identity), sql_integer(run->shard), sql_integer(run->shards), sql_text(run->design),
        sql_integer(run->seed), sql_integer(run->imported), sql_text(PERFEXP_VERSION), sql_real(clock_wall_s()),
        sql_integer(run->rounds), sql_integer(planned_cells), sql_integer(run->layouts));
    for (size_t i = 0; i < run->factor_count; i++)
        add_factor(store, run->id, i, &run->factors[i]);
    for (size_t i = 0; i < run->exclusion_count; i++)
        add_exclusion(store, run->id, i, &run->exclusions[i]);
    for (size_t i = 0; i < planned_cells && !store->failed; i++) {
        struct store_cell cell = plan->get(plan->context, i);
        cells_add(store, run->id, &cell, true);
    }
    describe(store, run);
    return sql_end(store, err);
}

bool store_update_run(struct store *store, const struct store_run *run, struct error *err)
{
    if (run->label && !store_check_label(run->label, err))
        return false;
    sql_begin(store);
    describe(store, run);
    return sql_end(store, err);
}

bool store_finish_run(struct store *store, int64_t run, size_t rounds, struct error *err)
{
    sql_begin(store);
    SQL_RUN(store, "UPDATE runs SET first_rounds = min(first_rounds, ?1), rounds = ?1, ended = ? WHERE id = ?",
            sql_integer(rounds), sql_real(clock_wall_s()), sql_integer(run));
    return sql_end(store, err);
}
