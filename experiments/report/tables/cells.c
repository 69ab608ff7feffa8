/* What was measured in each cell. */
#include <stdlib.h>

#include "base/cell_name.h"
#include "base/text.h"
#include "experiments/report/selection.h"
#include "experiments/report/tables/columns.h"
#include "experiments/report/tables/tables.h"

/* The first factor changing slowest; numbers in their order, and else the baseline first. */
static int in_level_order(const void *left, const void *right, void *context)
{
    const struct analysis *part = context;
    const struct dataset *data = part->data;
    const uint16_t *a = data->cells[*(const size_t *)left].levels, *b = data->cells[*(const size_t *)right].levels;
    for (size_t f = 0; f < data->factor_count; f++) {
        if (a[f] == b[f])
            continue;
        if (part->level_orders[f].rising)
            return part->level_orders[f].ranks[a[f]] - part->level_orders[f].ranks[b[f]];
        size_t baseline = data->factors[f].baseline;
        return a[f] == baseline || (b[f] != baseline && a[f] < b[f]) ? -1 : 1;
    }
    return 0;
}

static void add_cell(const struct writeup *writeup, struct table *table, const struct analysis *part, size_t index)
{
    const struct dataset *data = part->data;
    const struct cell_summary *summary = &part->summaries[index];
    const struct dataset_cell *cell = &data->cells[index];
    cells_part(writeup, table, part);
    struct buffer name = {0};
    for (size_t f = 0; f < data->factor_count; f++)
        cell_name_add(&name, data->factors[f].name, data->factors[f].levels[cell->levels[f]]);
    table_text(table, buffer_text(&name));
    buffer_release(&name);
    bool is_baseline = true;
    for (size_t f = 0; f < data->factor_count; f++) {
        bool at_baseline = cell->levels[f] == data->factors[f].baseline;
        table_text(table, data->factors[f].levels[cell->levels[f]])->tone = at_baseline ? TABLE_FAINT : TABLE_PLAIN;
        is_baseline &= at_baseline;
    }
    table_count(table, (int64_t)summary->trials);
    table_count(table, (int64_t)summary->failed)->tone = summary->failed ? TABLE_BAD : TABLE_FAINT;
    if (summary->used) {
        struct number gain = analysis_cell_gain(part, index);
        table_value(table, writeup_amount(summary->mean), summary->mean.tier);
        cells_gain(table, part, is_baseline ? NULL : &gain);
    } else {
        table_blank(table);
        cells_gain(table, part, NULL);
        table_note(table, "A cell with no mean always failed, or was seen in too few rounds to be used.");
    }
    table_number(table, summary->median);
    table_number(table, summary->min);
    table_number(table, summary->max);
    table_number(table, summary->sd);
    table_text(table, summary->failed ? cell->cause : NULL);
    if (writeup->traceable)
        selection_link_row(writeup, table, selection_of_levels(writeup, part, cell->levels, NULL));
}

/* A factor may be called `mean`, and no two keys may be the same. */
static void part_keys_from_factors(struct table *table, size_t first, size_t count)
{
    for (size_t f = first; f < first + count; f++) {
        struct table_column *factor = &table->columns[f];
        for (size_t i = 0; i < table->column_count; i++) {
            const struct table_column *other = &table->columns[i];
            bool clashes = other->type == TABLE_ESTIMATE ? text_starts(factor->key, other->key)
                                                         : text_equal(factor->key, other->key);
            if (i != f && clashes)
                factor->key = arena_printf(table->arena, "factor:%s", factor->title);
        }
    }
}

bool tables_cells(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    const struct analyses *analyses = writeup->analyses;
    const struct dataset *data = analyses->parts[0].data;
    size_t failed = 0;
    for (size_t p = 0; p < analyses->part_count; p++)
        failed += analyses->parts[p].failed;

    table->title = arena_printf(table->arena, "Measurements of %s in each cell", columns_subject(writeup));
    columns_part(writeup, table);
    table_column(table, TABLE_TEXT, "cell", NULL);
    size_t first_factor = table->column_count;
    for (size_t f = 0; f < data->factor_count; f++)
        table_column(table, TABLE_TEXT, data->factors[f].name, data->factors[f].name);
    table_end_names(table);
    table_column(table, TABLE_NUMBER, "trials", "Trials");
    table_column(table, TABLE_NUMBER, "failed", failed ? "Failed" : NULL);
    table_column(table, TABLE_ESTIMATE, "mean", "Mean");
    columns_gain(writeup, table, "gain", data->factor_count ? "Against baseline" : NULL, NULL);
    table_column(table, TABLE_NUMBER, "median", "Median");
    table_column(table, TABLE_NUMBER, "min", "Min");
    table_column(table, TABLE_NUMBER, "max", "Max");
    table_column(table, TABLE_NUMBER, "sd", NULL);
    table_column(table, TABLE_PROSE, "cause", NULL);
    part_keys_from_factors(table, first_factor, data->factor_count);
    if (!analyses->parts[0].linear)
        table_note(table, "Means are geometric.");
    columns_note_basis(writeup, table);

    for (size_t p = 0; p < analyses->part_count; p++) {
        const struct analysis *part = &analyses->parts[p];
        size_t count = part->data->cell_count, *order = ARENA_NEW(table->arena, size_t, count);
        for (size_t i = 0; i < count; i++)
            order[i] = i;
        qsort_r(order, count, sizeof *order, in_level_order, (void *)part);
        for (size_t i = 0; i < count; i++)
            add_cell(writeup, table, part, order[i]);
    }
    return true;
}
