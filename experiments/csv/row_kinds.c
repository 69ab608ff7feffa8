/* Telling trials from the other rows that people keep in a sheet. */
#include <string.h>

#include "base/text.h"
#include "experiments/csv/sheet.h"

size_t sheet_count_filled(const struct sheet_row *row)
{
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += !field_blank(row->fields[i]);
    return filled;
}

static bool repeats_header(const struct sheet *sheet, const struct sheet_row *row)
{
    struct buffer scratch = {0};
    size_t i = 0;
    while (i < sheet->header.count &&
           !strcmp(field_clean(sheet_field(row, i), false, &scratch), sheet->header.fields[i]))
        i++;
    buffer_release(&scratch);
    return i == sheet->header.count;
}

static bool is_rule(const struct sheet_row *row)
{
    if (text_starts(row->fields[0], "```"))
        return true;
    bool drawn = false;
    for (size_t i = 0; i < row->count; i++) {
        size_t length = strspn(row->fields[i], "-=_");
        if (row->fields[i][length])
            return false;
        drawn |= length >= 3;
    }
    return drawn;
}

/* Blanks where a level would be: a failed trial has blank metrics too. */
static size_t count_gaps(const struct sheet *sheet, const struct sheet_row *row)
{
    size_t gaps = 0;
    for (size_t i = 0; i < sheet->header.count; i++)
        gaps += sheet->columns[i].usually_filled && sheet->columns[i].role != COLUMN_METRIC &&
                field_blank(sheet_field(row, i));
    return gaps;
}

/* Directly below the header: "req/s" under a metric, and nothing under the factors. */
static bool is_units(const struct sheet *sheet, const struct sheet_row *row)
{
    if (row->number != sheet->header.number + 1)
        return false;
    for (size_t i = 0; i < row->count; i++)
        if (numeral_read(row->fields[i]).kind >= NUMERAL_PLAIN)
            return false;
    for (size_t i = 0; i < sheet->header.count; i++)
        if (sheet->columns[i].role == COLUMN_METRIC && !field_blank(sheet_field(row, i)))
            return count_gaps(sheet, row) > 0;
    return false;
}

/* FIRST is the row's first field that is not blank. */
static bool is_remark(const struct sheet *sheet, const struct sheet_row *row, const char *first)
{
    static const char *const totals[] = {"total", "total:", "totals", "grand total", NULL};
    /* These could be levels too. */
    static const char *const summaries[] = {"sum", "average", "avg", "mean", "median", "min", "max", NULL};
    if ((first[0] == '#' && first[1] == ' ') || field_among(first, totals) || is_units(sheet, row))
        return true;
    if (field_among(first, summaries) && count_gaps(sheet, row) > 0)
        return true;
    bool is_sentence = strchr(first, ' ') || first[0] == '#';
    return is_sentence && sheet_count_filled(row) == 1 && count_gaps(sheet, row) > 0;
}

void sheet_skip_rows(struct sheet *sheet, const struct column *column, const struct word *value, enum skip_reason why)
{
    if (!sheet->skip_count || sheet->skips[sheet->skip_count - 1].column != column->index)
        *ARENA_PUSH(sheet->arena, sheet->skips, sheet->skip_count) =
            (struct skip){column->index, {.arena = sheet->arena}};
    struct buffer folded = {0};
    word_set_add(&sheet->skips[sheet->skip_count - 1].values, field_fold(value->text, &folded), value->text);
    buffer_release(&folded);
    if (sheet->first_skipped[why].uses)
        sheet->first_skipped[why].uses += value->uses;
    else
        sheet->first_skipped[why] = *value;
}

static bool is_skipped(const struct sheet *sheet, const struct sheet_row *row)
{
    struct buffer cleaned = {0}, folded = {0};
    bool skipped = false;
    for (size_t i = 0; !skipped && i < sheet->skip_count; i++) {
        const char *text = field_clean(sheet_field(row, sheet->skips[i].column), false, &cleaned);
        skipped = word_set_find(&sheet->skips[i].values, field_fold(text, &folded));
    }
    buffer_release(&cleaned);
    buffer_release(&folded);
    return skipped;
}

enum row_kind sheet_row_kind(const struct sheet *sheet, const struct sheet_row *row)
{
    size_t first = 0;
    while (first < row->count && field_blank(row->fields[first]))
        first++;
    if (row->number <= sheet->header.number || first == row->count || is_rule(row) || repeats_header(sheet, row) ||
        is_skipped(sheet, row))
        return ROW_NOTHING;
    bool is_level = first < sheet->header.count && sheet->columns[first].baseline;
    return !is_level && is_remark(sheet, row, row->fields[first]) ? ROW_REMARK : ROW_TRIAL;
}
