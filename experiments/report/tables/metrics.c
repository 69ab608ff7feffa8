/* Many metrics by level. People get a column for each change, and programs a row. */
#include "experiments/report/tables/columns.h"
#include "experiments/report/tables/tables.h"

static void cells_baseline(const struct writeup *writeup, struct table *table, const struct analysis *part)
{
    cells_part(writeup, table, part);
    table_text(table, writeup_better(part));
    struct table_cell *cell = table_value(table, writeup_amount(part->baseline), part->baseline.tier);
    if (part->change_count) /* the room goes to the changes' intervals */
        cell->range = NULL;
}

static void add_long(const struct writeup *writeup, struct table *table)
{
    table_column(table, TABLE_TEXT, "change", NULL);
    columns_gain(writeup, table, "effect", NULL, NULL);
    columns_verdict(table);
    for (size_t p = 0; p < writeup->analyses->part_count; p++) {
        const struct analysis *part = &writeup->analyses->parts[p];
        for (size_t i = 0; i < part->change_count; i++) {
            cells_baseline(writeup, table, part);
            table_text(table, part->changes[i].name);
            cells_gain(table, part, &part->changes[i].effect);
            cells_verdict(table, part, &part->changes[i].effect);
        }
    }
}

static void add_wide(const struct writeup *writeup, struct table *table)
{
    const struct analysis *first = writeup->analyses->parts;
    size_t count;
    const size_t *shown = writeup_shown_changes(table->arena, first, &count);
    for (size_t i = 0; i < count; i++)
        columns_gain(writeup, table, NULL, writeup_change_heading(first, shown[i]), NULL);
    for (size_t p = 0; p < writeup->analyses->part_count; p++) {
        const struct analysis *part = &first[p];
        cells_baseline(writeup, table, part);
        for (size_t i = 0; i < count; i++) {
            struct table_cell *cell = cells_gain(table, part, &part->changes[shown[i]].effect);
            if (cell->tone == TABLE_PLAIN)
                continue;
            cell->range = arena_printf(table->arena, "%s %s", cell->range, cell->tone == TABLE_GOOD ? "B" : "W");
            table_note(table, "B is better and W worse, by more than noise explains among this many comparisons.");
        }
    }
}

bool tables_metrics(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    table->title = writeup_metrics_title(table->arena, writeup->analyses->parts);
    columns_part(writeup, table);
    table_end_names(table);
    table->columns[0].title = "Metric";
    table_column(table, TABLE_TEXT, "better", "Better");
    const char *baseline = writeup_lone_baseline(writeup->analyses->parts);
    table_column(table, TABLE_ESTIMATE, "baseline",
                 baseline ? arena_printf(table->arena, "Baseline (%s)", baseline) : "Baseline");
    (writeup_for_programs(writeup) ? add_long : add_wide)(writeup, table);
    if (writeup->analyses->parts[0].data->factor_count > 1)
        table_note(table, "Each change is averaged over all settings of the other factors.");
    table_note(table, "%s.", writeup_sample(table->arena, writeup->analyses->parts));
    return true;
}
