/* The record's factors, metrics and rounds, from the columns that have those roles. */
#include <math.h>

#include "base/units.h"
#include "experiments/csv/sheet.h"

static size_t find_baseline(struct column *column)
{
    struct word_set *values = &column->values;
    if (column->baseline) {
        const struct word *stated = word_set_find(values, column->baseline);
        /* A run that was cut short may have no trial at its baseline. */
        if (!stated)
            stated = word_set_add(values, column->baseline, column->baseline);
        return (size_t)(stated - values->words);
    }
    for (size_t i = 0; i < values->count; i++)
        if (dataset_switch_state(values->words[i].text) < 0)
            return i;
    return 0;
}

enum {
    MAX_TYPED_NUMBERS = 16 /* more were drawn by a program */
};

/* A level that stands once, beside others that repeat, is most often a slip of the keyboard. */
static void note_stray_level(struct sheet *sheet, const struct column *column)
{
    const struct word *stray = NULL;
    size_t repeated = 0;
    for (const struct word *word = column->values.words; word < column->values.words + column->values.count; word++) {
        repeated += word->uses > 1;
        if (word->uses == 1 && !stray)
            stray = word;
    }
    bool sampled = stray && column->values.count > MAX_TYPED_NUMBERS && units_parse_number(stray->text, &(double){0});
    if (stray && !sampled && repeated > 1 && 2 * repeated > column->values.count && !column->marked &&
        !column->declared)
        origin_note(sheet->origin, "stray-level",
                    "Only row %zu has the level '%s' of '%s'; check that it is spelt as it was meant.",
                    stray->first_place, stray->text, column->name);
}

static bool make_factor(struct sheet *sheet, struct column *column, struct factor *factor, struct error *err)
{
    if (column->blank.row)
        return sheet_refuse(
            sheet, column->blank.row, column->index, err,
            "the level is missing; fill it in, or if this is no factor, list the factors with --factors");
    if (column->too_varied)
        return sheet_refuse(sheet, sheet->header.number, column->index, err,
                            "it passes the limit for a factor: 65,534 levels of 4,096 bytes each");
    if (column->has_lone_means)
        sheet_name_lone_means(sheet, column);
    note_stray_level(sheet, column);
    column->baseline_word = find_baseline(column);
    *factor =
        (struct factor){.name = column->name, .level_count = column->values.count, .baseline_fixed = column->baseline};
    factor->levels = ARENA_NEW(sheet->arena, const char *, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        factor->levels[sheet_level_of(column, i)] = column->values.words[i].text;
    return true;
}

static bool is_count(const char *text)
{
    struct numeral numeral = numeral_read(text);
    double value = numeral_value(&numeral, numeral.mark);
    return value >= 0 && value == floor(value) && value < UINT32_MAX;
}

/* Rounds have numbers or names. One that is unlike most of the others is a slip, and would pass for a round. */
static const struct word *odd_round(const struct column *column)
{
    const struct word *odd = NULL;
    size_t numbered = 0, named = 0;
    for (const struct word *word = column->values.words; word < column->values.words + column->values.count; word++) {
        if (numeral_read(word->text).kind == NUMERAL_MISSING)
            return word;
        *(is_count(word->text) ? &numbered : &named) += word->uses;
        odd = odd || is_count(word->text) ? odd : word;
    }
    return numbered > named ? odd : NULL;
}

static bool check_rounds(struct sheet *sheet, struct error *err)
{
    const struct column *column = sheet->round;
    if (!column || column->blanks == sheet->row_count) {
        sheet->round = NULL;
        return true;
    }
    if (column->blank.row)
        return sheet_refuse(sheet, column->blank.row, column->index, err,
                            "the round is missing; give one in every row, or in none");
    const struct word *odd = column->counts ? NULL : odd_round(column);
    if (odd)
        return sheet_refuse(sheet, odd->first_place, column->index, err,
                            "'%.60s' is not a round; give each row its round's number, such as 1", odd->text);
    return column->counts || !column->too_varied ||
           sheet_refuse(sheet, sheet->header.number, column->index, err,
                        "it passes the limit of 65,534 named rounds; number them instead");
}

bool sheet_assign_roles(struct sheet *sheet, struct error *err)
{
    struct record *record = &sheet->origin->record;
    struct column *end = sheet->columns + sheet->header.count;
    for (struct column *column = sheet->columns; column < end; column++)
        if (column->role == COLUMN_METRIC && !sheet_check_numbers(sheet, column, err))
            return false;
    sheet_find_outcomes(sheet);
    sheet_find_units(sheet);
    if (!sheet_choose_factors(sheet, err))
        return false;
    if (record->factor_count > DATASET_MAX_FACTORS)
        return error_input(err, "%s: %zu columns are factors, and the limit is %d; choose some with --factors",
                           sheet->file.name, record->factor_count, DATASET_MAX_FACTORS);
    record->factors = ARENA_NEW(sheet->arena, struct factor, record->factor_count);
    for (size_t i = 0; i < record->factor_count; i++)
        if (!make_factor(sheet, sheet->factors[i], &record->factors[i], err))
            return false;

    sheet->metrics = ARENA_NEW(sheet->arena, struct column *, sheet->header.count);
    record->metrics = ARENA_NEW(sheet->arena, const char *, sheet->header.count);
    struct metric_kind *kinds = ARENA_NEW(sheet->arena, struct metric_kind, sheet->header.count);
    record->metric_kinds = kinds;
    for (struct column *column = sheet->columns; column < end; column++) {
        if (column->role == COLUMN_METRIC) {
            kinds[record->metric_count] = column->kind;
            sheet->metrics[record->metric_count] = column;
            record->metrics[record->metric_count++] = column->name;
        }
    }
    return check_rounds(sheet, err);
}
