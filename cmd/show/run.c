#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cmd/show/show.h"

enum {
    MAX_FAILURES = 1000
};

static bool show_summary(struct show *show, struct error *err)
{
    const struct store_run *run = &show->run;
    struct table table = {.arena = show->arena};
    const char *const fields[][3] = {
        {"about", "About", run->about},
        {"matrix", "Matrix", run->matrix_path},
        {"design", "Design", run->design},
        {NULL, "Set aside", run->set_aside},
        {NULL, "Failure", run->finished ? NULL : run->failure},
        {"command", "Command", run->command},
        {"version", "perfexp", run->version},
    };
    listing_run_columns(&table);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        table_column(&table, TABLE_TEXT, fields[i][0], fields[i][1]);
    if (!listing_run_cells(&table, show->store, run, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        table_text(&table, fields[i][2]);
    listing_fields(&show->listing, &table);
    return true;
}

static void add_cell_name(struct table *table, const char *name)
{
    table_text(table, name);
    table_text(table, *name ? name : "(the only one)");
}

static void add_cell_columns(struct table *table)
{
    table_column(table, TABLE_TEXT, "cell", NULL);
    table_column(table, TABLE_TEXT, NULL, "Cell");
}

static bool show_cells(struct show *show, const char *metric, struct error *err)
{
    struct store_cell_total *cells;
    size_t count;
    if (!store_get_cells(show->store, show->run.id, show->cell, metric, show->arena, &cells, &count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Cells"};
    add_cell_columns(&table);
    table_column(&table, TABLE_NUMBER, "trials", "Trials");
    table_column(&table, TABLE_NUMBER, "failed", "Failed");
    table_column(&table, TABLE_NUMBER, "mean", arena_printf(show->arena, "Mean %s", metric));
    table_column(&table, TABLE_NUMBER, "min", "Lowest");
    table_column(&table, TABLE_NUMBER, "max", "Highest");
    for (const struct store_cell_total *cell = cells; cell < cells + count; cell++) {
        add_cell_name(&table, cell->cell);
        table_count(&table, (int64_t)cell->trials);
        table_count(&table, (int64_t)cell->failed)->tone = cell->failed ? TABLE_BAD : TABLE_PLAIN;
        table_number(&table, cell->mean);
        table_number(&table, cell->min);
        table_number(&table, cell->max);
    }
    listing_table(&show->listing, "cells", &table);
    return true;
}

static bool show_failures(struct show *show, struct error *err)
{
    struct store_failure *failures;
    size_t count;
    if (!store_get_failures(show->store, show->run.id, MAX_FAILURES, show->arena, &failures, &count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Failures"};
    add_cell_columns(&table);
    table_column(&table, TABLE_NUMBER, "trials", "Trials");
    table_column(&table, TABLE_NUMBER, "first_trial", "First");
    table_column(&table, TABLE_PROSE, "cause", "Cause");
    for (const struct store_failure *failure = failures; failure < failures + count; failure++) {
        add_cell_name(&table, failure->cell);
        table_count(&table, (int64_t)failure->count);
        listing_id(&table, failure->first_trial);
        table_text(&table, failure->cause);
    }
    if (count == MAX_FAILURES)
        table_note(&table, "These are only the first %d.", MAX_FAILURES);
    if (count && !show->run.imported)
        table_note(&table, "Add --trial %" PRId64 " to see the first one's evidence and logs.", failures->first_trial);
    listing_table(&show->listing, "failures", &table);
    return true;
}

static bool show_evidence(struct show *show, struct error *err)
{
    struct store_evidence_total *rows;
    size_t count;
    if (!store_get_evidence(show->store, show->run.id, show->cell, show->arena, &rows, &count, err))
        return false;
    struct table table = {.arena = show->arena, .title = "Evidence"};
    show_evidence_columns(&table);
    table_column(&table, TABLE_NUMBER, "trials", "Trials");
    for (size_t i = 0; i < count; i++) {
        show_evidence_cells(&table, &rows[i].evidence);
        table_count(&table, (int64_t)rows[i].trials);
    }
    listing_table(&show->listing, "evidence", &table);
    return true;
}

struct trial_list {
    struct table table;
    const char *metric;
};

static bool list_trial(void *context, const struct store_trial *trial, struct error *err)
{
    (void)err;
    struct trial_list *list = context;
    struct table *table = &list->table;
    double value = NAN;
    for (size_t i = 0; i < trial->metric_count; i++)
        if (text_equal(trial->metrics[i].name, list->metric))
            value = trial->metrics[i].value;
    listing_id(table, trial->id);
    table_number(table, trial->round ? (double)trial->round : NAN);
    table_text(table, store_purpose_name(trial->purpose));
    table_text(table, show_outcome(trial));
    table_number(table, value);
    table_text(table, trial->cause);
    return true;
}

static bool show_trials(struct show *show, const char *metric, struct error *err)
{
    struct trial_list list = {{.arena = show->arena, .title = "Trials"}, metric};
    table_column(&list.table, TABLE_NUMBER, "trial", "Trial");
    table_column(&list.table, TABLE_NUMBER, "round", "Round");
    table_column(&list.table, TABLE_TEXT, "purpose", "Purpose");
    table_column(&list.table, TABLE_TEXT, "outcome", "Outcome");
    table_column(&list.table, TABLE_NUMBER, "value", metric);
    table_column(&list.table, TABLE_PROSE, "cause", "Cause");
    struct store_filter filter = {.everything = true, .cell = show->cell, .parts = STORE_METRICS};
    if (!store_each_trial(show->store, show->run.id, &filter, list_trial, &list, err))
        return false;
    listing_table(&show->listing, "attempts", &list.table);
    return true;
}

bool show_run(struct show *show, struct error *err)
{
    const char *metric;
    if (!listing_main_metric(show->store, &show->run, show->arena, &metric, err) || !show_summary(show, err) ||
        !show_cells(show, metric, err))
        return false;
    if (show->cell)
        return show_trials(show, metric, err) && show_evidence(show, err);
    return show_failures(show, err) && show_evidence(show, err) && show_setup(show, err);
}
