/* The settings as they were read back. Programs get every reading, and people each distinct one with its count. */
#include "base/text.h"
#include "experiments/report/evidence_tally.h"
#include "experiments/report/tables/tables.h"

static const struct record_query with_evidence = {.evidence = true};

static void columns_reading(struct table *table)
{
    table_column(table, TABLE_TEXT, "host", "Host");
    table_column(table, TABLE_TEXT, "setting", "Setting");
    table_end_names(table);
    table_column(table, TABLE_PROSE, "wanted", "Wanted");
    table_column(table, TABLE_PROSE, "observed", "Observed");
    table_column(table, TABLE_TEXT, "status", "Status");
}

static void cells_reading(struct table *table, const struct store_evidence *reading)
{
    table_text(table, reading->host);
    table_text(table, reading->setting);
    table_text(table, reading->wanted);
    table_text(table, reading->observed);
    table_text(table, reading->status);
}

static bool add_readings(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct table *table = context;
    for (size_t i = 0; i < trial->evidence_count; i++) {
        table_count(table, trial->id);
        table_text(table, trial->cell);
        table_text(table, trial->evidence[i].phase);
        cells_reading(table, &trial->evidence[i]);
    }
    return true;
}

static bool stream_readings(struct table *table, void *context, struct error *err)
{
    const struct record *record = context;
    return record->each_trial(record, &with_evidence, add_readings, table, err);
}

static bool summarise(const struct writeup *writeup, struct table *table, struct error *err)
{
    struct evidence_tally *tally;
    if (!evidence_tally_read(writeup, &tally, err))
        return false;
    struct evidence_rows rows = evidence_of_run(tally);
    columns_reading(table);
    table_column(table, TABLE_NUMBER, NULL, "Trials");
    table_column(table, TABLE_NUMBER, NULL, "Readings");
    table_column(table, TABLE_PROSE, NULL, writeup->record->factor_count ? "Cells" : NULL);
    if (!rows.count)
        table_note(table, "No setting was read back.");
    for (const struct evidence_row *row = rows.items; row < rows.items + rows.count; row++) {
        cells_reading(table, &row->reading);
        table_count(table, (int64_t)row->trials);
        table_count(table, (int64_t)row->readings);
        table_text(table, row->cells);
        if (text_ends(row->reading.setting, EVIDENCE_NOT_SET))
            table_note(table, "%s", EVIDENCE_NOT_SET_NOTE);
    }
    if (rows.left_out)
        table_note(table, "Readings left out: %zu. `--format csv` gives them all.", rows.left_out);
    return true;
}

bool tables_evidence(const struct writeup *writeup, struct table *table, struct error *err)
{
    table->title = "Settings, as read back from the hosts";
    if (!writeup_for_programs(writeup))
        return summarise(writeup, table, err);
    table_column(table, TABLE_NUMBER, "trial", NULL);
    table_column(table, TABLE_TEXT, "cell", NULL);
    table_column(table, TABLE_TEXT, "phase", NULL);
    columns_reading(table);
    table->stream = stream_readings;
    table->context = (void *)writeup->record;
    return true;
}
