/* Adding trials. */
#include "store/trial_rows.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "store/cells.h"

const char *store_purpose_name(enum store_purpose purpose)
{
    static const char *const names[] = {
        [STORE_MEASURE] = "measure", [STORE_PILOT] = "pilot", [STORE_PROFILE] = "profile"};
    return names[purpose];
}

static void add_metric(struct store *store, int64_t run, int64_t trial, enum store_purpose purpose,
                       const struct store_metric *metric)
{
    const struct sql_value key[] = {sql_integer(run), sql_text(store_purpose_name(purpose)), sql_text(metric->name)};
    /* The id is negated for a metric that has been secondary so far. */
    int64_t id =
        SQL_NUMBER(store, "SELECT id * (1 - 2 * secondary) FROM metrics WHERE run = ? AND purpose = ? AND name = ?",
                   key[0], key[1], key[2]);
    if (id < 0 && !metric->secondary)
        SQL_RUN(store, "UPDATE metrics SET secondary = 0 WHERE id = ?", sql_integer(-id));
    id = id ? imaxabs(id)
            : SQL_INSERT(store, "INSERT INTO metrics (run, purpose, name, secondary) VALUES (?, ?, ?, ?)", key[0],
                         key[1], key[2], sql_integer(metric->secondary));
    SQL_RUN(store, "REPLACE INTO trial_values VALUES (?, ?, ?)", sql_integer(trial), sql_integer(id),
            sql_real(metric->value));
}

static void add_evidence(struct store *store, int64_t trial, size_t position, const struct store_evidence *evidence)
{
    SQL_RUN(store, "INSERT INTO trial_evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?)", sql_integer(trial),
            sql_integer(position), sql_text(sql_or_empty(evidence->host)), sql_text(sql_or_empty(evidence->phase)),
            sql_prose(sql_or_empty(evidence->setting)), sql_prose(evidence->wanted), sql_prose(evidence->observed),
            sql_text(sql_or_empty(evidence->status)));
}

static void add_artefact(struct store *store, int64_t trial, const struct store_artefact *artefact)
{
    /* These two hold only numbers that perfexp wrote, which masking a secret made of digits would falsify. */
    bool numbers = text_equal(artefact->name, ARTEFACT_HISTOGRAM) || text_equal(artefact->name, ARTEFACT_SEARCH);
    SQL_RUN(store, "REPLACE INTO trial_artefacts VALUES (?, ?, ?)", sql_integer(trial), sql_text(artefact->name),
            sql_blob(artefact->bytes, artefact->length, !numbers));
}

/* Values under 1,000 keep four digits, those under ten million are whole, and larger ones keep five digits. */
static void add_series(struct store *store, int64_t trial, const struct store_series *series)
{
    struct buffer points = {0};
    for (size_t i = 0; i < series->count; i++) {
        double value = series->values[i];
        buffer_add_char(&points, i ? ',' : '[');
        if (isfinite(value))
            buffer_printf(&points, "%.*g",
                          fabs(value) < 1000  ? 4
                          : fabs(value) < 1e7 ? 7
                                              : 5,
                          fabs(value) < 1000 ? value : round(value));
        else
            buffer_add_text(&points, "null");
    }
    buffer_add_text(&points, series->count ? "]" : "[]");
    SQL_RUN(store, "INSERT INTO trial_series VALUES (?, ?, ?, ?, ?)", sql_integer(trial), sql_text(series->host),
            sql_text(series->metric), sql_integer(series->step_s), sql_text(points.data));
    buffer_release(&points);
}

static const char *cause_of(const struct store_trial *trial)
{
    for (size_t i = 0; i < trial->metric_count && !trial->cause; i++)
        if (!isfinite(trial->metrics[i].value))
            return "a metric was not a finite number";
    return trial->cause;
}

int64_t trial_insert(struct store *store, int64_t run, int64_t cell, size_t shard, const struct store_trial *trial)
{
    const char *cause = cause_of(trial);
    int64_t id = SQL_INSERT(store, "INSERT INTO trials VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                            sql_integer(run), sql_text(store_purpose_name(trial->purpose)), sql_integer(trial->round),
                            sql_integer(cell), sql_integer(trial->repeat), sql_integer(trial->attempt),
                            sql_integer(trial->replaced), sql_integer(shard), sql_text(sql_or_empty(trial->testbed)),
                            sql_real(trial->started_s), sql_real(trial->duration_s), sql_prose(cause));
    for (size_t i = 0; i < trial->metric_count && !cause; i++)
        add_metric(store, run, id, trial->purpose, &trial->metrics[i]);
    for (size_t i = 0; i < trial->series_count && !cause; i++)
        add_series(store, id, &trial->series[i]);
    for (size_t i = 0; i < trial->evidence_count; i++)
        add_evidence(store, id, i, &trial->evidence[i]);
    for (size_t i = 0; i < trial->flag_count; i++)
        SQL_RUN(store, "REPLACE INTO trial_flags VALUES (?, ?, ?)", sql_integer(id), sql_text(trial->flags[i].name),
                sql_prose(trial->flags[i].detail));
    for (size_t i = 0; i < trial->boot_count; i++)
        SQL_RUN(store, "REPLACE INTO trial_boots VALUES (?, ?, ?)", sql_integer(id), sql_text(trial->boots[i].host),
                sql_text(sql_or_empty(trial->boots[i].id)));
    for (size_t i = 0; i < trial->artefact_count; i++)
        add_artefact(store, id, &trial->artefacts[i]);
    return id;
}

#define IN_SLOT " WHERE run = ? AND purpose = ? AND round = ? AND cell = ? AND repeat = ?"

bool store_add_trial(struct store *store, int64_t run, struct store_trial *trial, struct error *err)
{
    sql_begin(store);
    int64_t cell = cells_find_or_add(store, run, &trial->cell);
    const struct sql_value slot[] = {sql_integer(run),           sql_text(store_purpose_name(trial->purpose)),
                                     sql_integer(trial->round),  sql_integer(cell),
                                     sql_integer(trial->repeat), SQL_NOTHING};
    trial->attempt = 1 + (size_t)sql_first(sql_start(store, "SELECT max(attempt) FROM trials" IN_SLOT, slot));
    trial->replaced = false;
    if (trial->attempt > 1)
        sql_first(sql_start(store, "UPDATE trials SET replaced = 1" IN_SLOT, slot));
    trial->id = trial_insert(store, run, cell, 0, trial);
    return sql_end(store, err);
}

bool store_void_round(struct store *store, int64_t run, size_t round, struct error *err)
{
    sql_begin(store);
    SQL_RUN(store,
            "UPDATE trials SET replaced = 1 WHERE run = ? AND purpose = 'measure' AND round = ? AND testbed <> "
            "'" STORE_REUSED "'",
            sql_integer(run), sql_integer(round));
    return sql_end(store, err);
}
