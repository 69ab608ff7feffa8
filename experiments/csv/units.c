/* Columns that give each row's unit. Every value is converted to the unit of the first row. */
#include <math.h>

#include "base/choices.h"
#include "experiments/csv/sheet.h"

/* What is left of a unit without its time: "op" of both ns/op and ops/ms, and "" of ms. */
static const char *counted_in(struct arena *arena, const char *unit)
{
    struct buffer rest = {0};
    for (char **word = metric_kind_words(arena, unit, NULL); *word; word++)
        if (!text_equal(*word, "per") && metric_kind_of(*word).sort != METRIC_TIME)
            buffer_add_text(&rest, text_equal(*word, "ops") ? "op" : *word);
    return buffer_finish(&rest, arena);
}

/* False if UNIT measures something else than FIRST does. */
static bool find_conversion(struct arena *arena, const struct word *first, struct word *unit)
{
    struct metric_kind from = metric_kind_of(unit->text), to = metric_kind_of(first->text);
    unit->scale = 1;
    if (unit == first)
        return true;
    if (from.unit_s == 0 || to.unit_s == 0 ||
        !text_equal(counted_in(arena, unit->text), counted_in(arena, first->text)))
        return false;
    unit->inverse = from.sort != to.sort;
    /* A rate of r in u seconds is a time of u / r. */
    unit->scale = to.sort == METRIC_TIME ? from.unit_s / to.unit_s : to.unit_s / from.unit_s;
    return true;
}

static bool gives_units(const struct column *column)
{
    return column->role == COLUMN_UNDECIDED && column->heading == HEADING_UNIT && !column->declared &&
           !column->too_varied && column->values.count &&
           metric_kind_of(column->values.words[0].text).sort != METRIC_UNKNOWN;
}

void sheet_skip_other_units(struct sheet *sheet)
{
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        struct word *words = column->values.words;
        for (size_t i = 1; gives_units(column) && i < column->values.count; i++)
            if (!find_conversion(sheet->arena, words, &words[i]))
                sheet_skip_rows(sheet, column, &words[i], SKIP_OTHER_UNIT);
    }
}

/* "mean" beside percentiles, or beside the CPU's user and system times, is a time too. */
static bool has_columns_of_times(const struct sheet *sheet)
{
    size_t cpu_times = 0;
    for (const struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        if (metric_kind_is_percentile(column->name) && metric_kind_of(column->name).sort == METRIC_TIME)
            return true;
        cpu_times += column->has_numbers && field_among(column->name, CHOICES("user", "system"));
    }
    return cpu_times == 2;
}

static void adopt(struct sheet *sheet, struct column *units)
{
    struct word *words = units->values.words;
    units->role = COLUMN_UNIT;
    for (size_t i = 0; i < units->values.count; i++)
        find_conversion(sheet->arena, words, &words[i]);
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        if (column->units || column == units || !heading_unit_covers(units->name, column->name))
            continue;
        column->units = units;
        column->kind = metric_kind_of(words->text);
    }
    if (units->values.count > 1)
        origin_note(sheet->origin, "units-converted", "Column '%s' has several units, so all values are given in %s.",
                    units->name, words->text);
}

void sheet_find_units(struct sheet *sheet)
{
    struct column *end = sheet->columns + sheet->header.count;
    bool beside_times = has_columns_of_times(sheet);
    for (struct column *column = sheet->columns; column < end; column++)
        column->kind = beside_times && heading_is_bare_statistic(column->name) ? (struct metric_kind){METRIC_TIME, 0}
                                                                               : metric_kind_of(column->name);
    for (struct column *column = sheet->columns; column < end; column++)
        if (gives_units(column))
            adopt(sheet, column);
}
