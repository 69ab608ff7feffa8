/* Streaming whole trials. */
#include "store/trial_rows.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "store/cells.h"

enum {
    TRIALS_PER_ARENA = 32 /* an arena's block is far larger than a trial without artefacts, and costly to clear */
};

static void get_metrics(struct store *store, struct arena *arena, struct store_trial *trial)
{
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT name, value, secondary FROM trial_values JOIN metrics ON id = metric WHERE trial = ? ORDER BY metric",
        sql_integer(trial->id));
    while (sql_next(&rows)) {
        struct store_metric *metric = ARENA_PUSH(arena, trial->metrics, trial->metric_count);
        metric->name = sql_get_text(&rows, arena);
        metric->value = sql_get_real(&rows);
        metric->secondary = sql_get_integer(&rows);
    }
}

struct store_evidence trial_get_evidence(struct sql_rows *rows, struct arena *arena)
{
    struct store_evidence row;
    const char **columns[] = {&row.host, &row.phase, &row.setting, &row.wanted, &row.observed, &row.status};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        *columns[i] = sql_get_text(rows, arena);
    return row;
}

static void get_evidence(struct store *store, struct arena *arena, struct store_trial *trial)
{
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT host, phase, setting, wanted, observed, status FROM trial_evidence WHERE trial = ? ORDER BY position",
        sql_integer(trial->id));
    while (sql_next(&rows))
        *ARENA_PUSH(arena, trial->evidence, trial->evidence_count) = trial_get_evidence(&rows, arena);
}

static void get_flags(struct store *store, struct arena *arena, struct store_trial *trial)
{
    struct sql_rows rows =
        SQL_ROWS(store, "SELECT name, detail FROM trial_flags WHERE trial = ? ORDER BY name", sql_integer(trial->id));
    while (sql_next(&rows)) {
        struct store_flag *flag = ARENA_PUSH(arena, trial->flags, trial->flag_count);
        flag->name = sql_get_text(&rows, arena);
        flag->detail = sql_get_text(&rows, arena);
    }
}

static void get_boots(struct store *store, struct arena *arena, struct store_trial *trial)
{
    struct sql_rows rows =
        SQL_ROWS(store, "SELECT host, boot_id FROM trial_boots WHERE trial = ? ORDER BY host", sql_integer(trial->id));
    while (sql_next(&rows)) {
        struct store_boot *boot = ARENA_PUSH(arena, trial->boots, trial->boot_count);
        boot->host = sql_get_text(&rows, arena);
        boot->id = sql_get_text(&rows, arena);
    }
}

static void get_artefacts(struct store *store, const char *name, struct arena *arena, struct store_trial *trial)
{
    struct sql_rows rows = SQL_ROWS(
        store, "SELECT name, bytes FROM trial_artefacts WHERE trial = ? AND name = coalesce(?, name) ORDER BY name",
        sql_integer(trial->id), sql_text(name));
    while (sql_next(&rows)) {
        struct store_artefact *artefact = ARENA_PUSH(arena, trial->artefacts, trial->artefact_count);
        artefact->name = sql_get_text(&rows, arena);
        artefact->bytes = sql_get_blob(&rows, arena, &artefact->length);
    }
}

static void get_series(struct store *store, struct arena *arena, struct store_trial *trial)
{
    struct sql_rows rows =
        SQL_ROWS(store, "SELECT host, metric, step, points FROM trial_series WHERE trial = ? ORDER BY rowid",
                 sql_integer(trial->id));
    while (sql_next(&rows)) {
        struct store_series series = {.host = sql_get_text(&rows, arena)};
        series.metric = sql_get_text(&rows, arena);
        series.step_s = sql_get_size(&rows);
        char **points = text_split(arena, sql_get_text(&rows, arena), "[,]", &series.count);
        series.values = ARENA_NEW(arena, double, series.count);
        for (size_t i = 0; i < series.count; i++)
            series.values[i] = text_equal(points[i], "null") ? NAN : strtod(points[i], NULL);
        *ARENA_PUSH(arena, trial->series, trial->series_count) = series;
    }
}

static void get_parts(struct store *store, const struct store_filter *filter, struct arena *arena,
                      struct store_trial *trial)
{
    if (filter->parts & STORE_METRICS)
        get_metrics(store, arena, trial);
    if (filter->parts & STORE_EVIDENCE)
        get_evidence(store, arena, trial);
    if (filter->parts & STORE_FLAGS)
        get_flags(store, arena, trial);
    if (filter->parts & STORE_BOOTS)
        get_boots(store, arena, trial);
    if (filter->parts & STORE_SERIES)
        get_series(store, arena, trial);
    if (filter->parts & STORE_ARTEFACTS)
        get_artefacts(store, filter->artefact, arena, trial);
}

static enum store_purpose purpose_named(const char *name)
{
    if (text_equal(name, store_purpose_name(STORE_MEASURE)))
        return STORE_MEASURE;
    return text_equal(name, store_purpose_name(STORE_PILOT)) ? STORE_PILOT : STORE_PROFILE;
}

static struct store_trial get_trial(struct sql_rows *rows, struct arena *arena)
{
    struct store_trial trial = {.id = sql_get_integer(rows)};
    trial.purpose = purpose_named(sql_get_text(rows, arena));
    trial.round = sql_get_size(rows);
    trial.cell = cells_get(rows, arena);
    trial.repeat = sql_get_size(rows);
    trial.attempt = sql_get_size(rows);
    trial.replaced = sql_get_integer(rows);
    trial.testbed = sql_get_text(rows, arena);
    trial.started_s = sql_get_real(rows);
    trial.duration_s = sql_get_real(rows);
    trial.cause = sql_get_text(rows, arena);
    return trial;
}

bool store_each_trial(struct store *store, int64_t run, const struct store_filter *filter, store_trial_visitor *visit,
                      void *context, struct error *err)
{
    /* That index is in the order of ids, so nothing is sorted, however many trials there are. */
    struct sql_rows rows = SQL_ROWS(
        store,
        "SELECT t.id, purpose, round, name, levels, repeat, attempt, replaced, testbed, started, duration, cause"
        " FROM trials t INDEXED BY trials_by_run CROSS JOIN cells c ON c.id = cell"
        " WHERE t.run = ? AND t.id BETWEEN ? AND ? AND (? OR (purpose = ? AND NOT replaced"
        " AND NOT EXISTS (SELECT 1 FROM set_aside WHERE run = t.run AND trial = t.id)))"
        " AND name = coalesce(?, name) ORDER BY t.id",
        sql_integer(run), sql_integer(filter->trial), sql_integer(filter->trial ? filter->trial : INT64_MAX),
        sql_integer(filter->everything), sql_text(store_purpose_name(filter->purpose)), sql_text(filter->cell));
    struct arena arena = {0};
    bool ok = true;
    for (size_t seen = 1; ok && sql_next(&rows); seen++) {
        struct store_trial trial = get_trial(&rows, &arena);
        get_parts(store, filter, &arena, &trial);
        ok = sql_check(store, err) && visit(context, &trial, err);
        if (seen % TRIALS_PER_ARENA == 0 || trial.artefact_count || trial.series_count)
            arena_release(&arena);
    }
    sql_stop(&rows);
    arena_release(&arena);
    return ok && sql_check(store, err);
}
