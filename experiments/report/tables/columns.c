#include "experiments/report/tables/columns.h"

#include <math.h>

#include "base/text.h"

void columns_context(const struct writeup *writeup, struct table *table)
{
    if (writeup->analyses->parts[0].context_count)
        table_column(table, TABLE_TEXT, "context", "Context");
}

void cells_context(const struct writeup *writeup, struct table *table, const struct analysis *part)
{
    if (part->context_count)
        table_text(table, writeup_context(writeup, part));
}

void columns_part(const struct writeup *writeup, struct table *table)
{
    table_column(table, TABLE_TEXT, "metric", writeup->analyses->metric_count > 1 ? "Metric" : NULL);
    columns_context(writeup, table);
}

void cells_part(const struct writeup *writeup, struct table *table, const struct analysis *part)
{
    table_text(table, part->metric->name);
    cells_context(writeup, table, part);
}

void columns_gain(const struct writeup *writeup, struct table *table, const char *key, const char *title,
                  const char *group)
{
    bool linear = writeup->analyses->parts[0].linear;
    const char *percent_key = key ? arena_printf(table->arena, "%s_pct", key) : NULL;
    table_column(table, TABLE_ESTIMATE, percent_key, linear ? NULL : title)->group = group;
    if (linear)
        table_column(table, TABLE_ESTIMATE, key, title)->group = group;
}

struct table_cell *cells_gain(struct table *table, const struct analysis *part, const struct number *gain)
{
    if (!gain) {
        if (part->linear)
            table_blank(table);
        return table_blank(table);
    }
    struct table_cell *cell =
        table_percent(table, (struct interval){gain->pct, gain->pct_lo, gain->pct_hi}, gain->tier);
    if (part->linear)
        cell = table_change(table, writeup_gain(part, gain), gain->tier);
    cell->tone = writeup_tone(part, gain);
    return cell;
}

void cells_brief_gain(struct table *table, const struct analysis *part, const struct number *gain)
{
    struct table_cell *cell = cells_gain(table, part, gain);
    cell->range = NULL;
    cell->tone = TABLE_PLAIN;
}

void cells_brief_verdict(struct table *table, const struct analysis *part, const struct number *number)
{
    table_text(table, verdict_name(number->verdict))->tone = writeup_tone(part, number);
}

void columns_verdict(struct table *table)
{
    table_column(table, TABLE_NUMBER, "p", NULL);
    table_column(table, TABLE_NUMBER, "p_holm", "p (Holm)");
    table_column(table, TABLE_TEXT, "verdict", "Verdict");
}

void cells_verdict(struct table *table, const struct analysis *part, const struct number *number)
{
    table_number(table, number->p);
    table_shown(table, number->p_holm, isnan(number->p_holm) ? NULL : digits_p(number->p_holm).value);
    cells_brief_verdict(table, part, number);
    if (number->verdict == VERDICT_UNDECIDED)
        table_note(table, "Undecided means that these trials cannot tell, not that there is nothing.");
    if (number->verdict == VERDICT_DEPENDS)
        table_note(table, "Depends means small on average, but not under every condition.");
    if (number->verdict == VERDICT_EQUIVALENT || number->verdict == VERDICT_INDEPENDENT)
        table_note(table, "%s means within %.4g%% of zero.",
                   number->verdict == VERDICT_EQUIVALENT ? "Equivalent" : "Independent",
                   100 * part->data->settings.margin);
}

const char *columns_subject(const struct writeup *writeup)
{
    return writeup->analyses->metric_count > 1 ? "each metric" : writeup->analyses->parts[0].metric->name;
}

static const char *directions(const struct writeup *writeup)
{
    const struct analyses *analyses = writeup->analyses;
    const char **lower = NULL;
    size_t count = 0;
    for (size_t i = 0; i < analyses->part_count; i += analyses->context_count)
        if (analyses->parts[i].sign < 0)
            *ARENA_PUSH(writeup->arena, lower, count) = analyses->parts[i].metric->name;
    if (count == 0 || count == analyses->metric_count)
        return arena_printf(writeup->arena, "For %s, %s", columns_subject(writeup), writeup_direction(analyses->parts));
    return arena_printf(writeup->arena, "Higher is better, except for %s",
                        text_join(writeup->arena, lower, count, ", "));
}

void columns_note_basis(const struct writeup *writeup, struct table *table)
{
    const struct analyses *analyses = writeup->analyses;
    const struct analysis *first = analyses->parts;
    table_note(table, "%s.%s", directions(writeup), first->linear ? " Gains are in the metric's units." : "");
    for (size_t i = 0; i < analyses->context_count; i++) {
        const char *context = writeup_context(writeup, &first[i]);
        table_note(table, "%s%s%s.", context, *context ? ": " : "", writeup_sample(table->arena, &first[i]));
    }
}
