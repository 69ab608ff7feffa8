#include <inttypes.h>
#include <math.h>

#include "base/units.h"
#include "cmd/show/show.h"

void show_evidence_columns(struct table *table)
{
    table_column(table, TABLE_TEXT, "host", "Host");
    table_column(table, TABLE_TEXT, "setting", "Setting");
    table_column(table, TABLE_PROSE, "wanted", "Wanted");
    table_column(table, TABLE_PROSE, "observed", "Observed");
    table_column(table, TABLE_TEXT, "status", "Status");
}

void show_evidence_cells(struct table *table, const struct store_evidence *evidence)
{
    const char *texts[] = {evidence->host, evidence->setting, evidence->wanted, evidence->observed, evidence->status};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        table_text(table, texts[i]);
}

const char *show_outcome(const struct store_trial *trial)
{
    if (trial->replaced)
        return "replaced";
    return trial->cause ? "failed" : "good";
}

static void show_summary(struct show *show, const struct store_trial *trial)
{
    struct table table = {.arena = show->arena};
    table_column(&table, TABLE_NUMBER, "trial", "Trial");
    table_column(&table, TABLE_NUMBER, "run", "Run");
    table_column(&table, TABLE_TEXT, "cell", "Cell");
    table_column(&table, TABLE_NUMBER, "round", "Round");
    table_column(&table, TABLE_NUMBER, "attempt", "Attempt");
    table_column(&table, TABLE_TEXT, "purpose", "Purpose");
    table_column(&table, TABLE_TEXT, "testbed", "Test bed");
    table_column(&table, TABLE_TEXT, "started", "Started");
    table_column(&table, TABLE_NUMBER, "duration_s", "Took");
    table_column(&table, TABLE_TEXT, "outcome", "Outcome");
    table_column(&table, TABLE_TEXT, "cause", "Cause");
    listing_id(&table, trial->id);
    listing_id(&table, show->run.id);
    table_text(&table, trial->cell.name);
    table_number(&table, trial->round ? (double)trial->round : NAN);
    table_count(&table, (int64_t)trial->attempt);
    table_text(&table, store_purpose_name(trial->purpose));
    table_text(&table, trial->testbed);
    listing_time(&table, trial->started_s);
    if (trial->started_s > 0)
        table_shown(&table, trial->duration_s, units_duration(trial->duration_s).text);
    else
        table_blank(&table);
    table_text(&table, show_outcome(trial));
    table_text(&table, trial->cause);
    listing_fields(&show->listing, &table);
}

static void show_numbers(struct show *show, const struct store_trial *trial)
{
    struct table table = {.arena = show->arena};
    table_column(&table, TABLE_TEXT, "metric", "Metric");
    table_column(&table, TABLE_NUMBER, "value", "Value");
    for (size_t i = 0; i < trial->metric_count; i++) {
        table_text(&table, trial->metrics[i].name);
        table_number(&table, trial->metrics[i].value);
    }
    listing_table(&show->listing, "metrics", &table);

    table = (struct table){.arena = show->arena};
    table_column(&table, TABLE_TEXT, "flag", "Flag");
    table_column(&table, TABLE_PROSE, "detail", "Detail");
    for (size_t i = 0; i < trial->flag_count; i++) {
        table_text(&table, trial->flags[i].name);
        table_text(&table, trial->flags[i].detail);
    }
    listing_table(&show->listing, "flags", &table);
}

static void show_proof(struct show *show, const struct store_trial *trial)
{
    struct table table = {.arena = show->arena};
    table_column(&table, TABLE_TEXT, "phase", "Phase");
    show_evidence_columns(&table);
    for (size_t i = 0; i < trial->evidence_count; i++) {
        table_text(&table, trial->evidence[i].phase);
        show_evidence_cells(&table, &trial->evidence[i]);
    }
    listing_table(&show->listing, "evidence", &table);

    table = (struct table){.arena = show->arena};
    table_column(&table, TABLE_TEXT, "host", "Host");
    table_column(&table, TABLE_TEXT, "boot_id", "Boot");
    for (size_t i = 0; i < trial->boot_count; i++) {
        table_text(&table, trial->boots[i].host);
        table_text(&table, trial->boots[i].id);
    }
    listing_table(&show->listing, "boots", &table);
}

static bool show_whole(void *context, const struct store_trial *trial, struct error *err)
{
    (void)err;
    struct show *show = context;
    show->trials_shown++;
    show_summary(show, trial);
    show_numbers(show, trial);
    show_proof(show, trial);
    return true;
}

bool show_trial(struct show *show, struct error *err)
{
    struct store_filter filter = {.everything = true, .trial = show->trial, .parts = STORE_ALL_PARTS};
    if (!store_each_trial(show->store, show->run.id, &filter, show_whole, show, err))
        return false;
    if (!show->trials_shown)
        return error_input(err, "run %" PRId64 " has no trial %" PRId64 "; `show --cell` lists a cell's trials",
                           show->run.id, show->trial);
    return show_logs(show, err);
}
