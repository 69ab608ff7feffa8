/* Deciding, from what they hold, which columns are factors and which are further metrics or notes. */
#include <string.h>

#include "experiments/dataset/csv/sheet.h"

enum {
    MOST_PLAIN_LEVELS = 8, /* a column with more, most of them seen once, is no factor */
    FEWEST_ROWS_TO_JUDGE = 4,
};

static bool mostly_seen_once(const struct column *column)
{
    size_t once = 0;
    for (size_t i = 0; i < column->values.count; i++)
        once += column->values.words[i].uses == 1;
    return 2 * once > column->values.count;
}

static bool has_sentence(const struct column *column)
{
    for (size_t i = 0; i < column->values.count; i++)
        if (strchr(column->values.words[i].text, ' '))
            return true;
    return false;
}

/* Why a column is no factor, or NULL if it may be one. */
static const char *objection(const struct sheet *sheet, const struct column *column)
{
    if (column->blanks == sheet->row_count)
        return "it is empty";
    if (column->too_varied || (column->values.count > MOST_PLAIN_LEVELS && mostly_seen_once(column)))
        return "most of its values differ";
    bool sparse = 2 * column->blanks >= sheet->row_count;
    bool varied = mostly_seen_once(column), prose = has_sentence(column);
    if (sheet_is_notes(column) || (sparse && (varied || prose)) || (column->blanks && varied && prose))
        return "it looks like notes";
    return NULL;
}

static bool differs_in_every_row(const struct sheet *sheet, const struct column *column)
{
    return sheet->row_count >= FEWEST_ROWS_TO_JUDGE && column->values.count == sheet->row_count;
}

/* A column that is no factor still serves as a metric, if its numbers are beyond doubt. */
static void set_aside(struct sheet *sheet, struct column *column, const char *reason)
{
    struct error doubt;
    bool numbers = *column->name && column->has_numbers && sheet_check_numbers(sheet, column, &doubt);
    column->role = numbers ? COLUMN_METRIC : COLUMN_IGNORED;
    bool empty = column->blanks == sheet->row_count;
    if (!reason || (empty && sheet_is_notes(column)))
        return;
    if (empty)
        origin_note(sheet->origin, "Column '%s' was left out, as %s.", column->name, reason);
    else if (*column->name)
        origin_note(sheet->origin, "Column '%s' was left out, as %s; %s can name it.", column->name, reason,
                    numbers ? "--metric or --factors" : "--factors");
    else
        origin_note(sheet->origin, "Column %zu was left out, as it has no name.", column->index + 1);
}

static void choose_factors(struct sheet *sheet)
{
    struct column *end = sheet->columns + sheet->header.count;
    bool any_repeats = false;
    for (struct column *column = sheet->columns; column < end; column++) {
        if (column->role != COLUMN_UNDECIDED)
            continue;
        const char *reason = objection(sheet, column);
        if (sheet->request->factors)
            set_aside(sheet, column, NULL);
        else if (reason)
            set_aside(sheet, column, reason);
        else
            any_repeats |= !differs_in_every_row(sheet, column);
    }
    for (struct column *column = sheet->columns; column < end && !sheet->request->factors; column++) {
        /* In a small file, a second metric has too few values for `objection`. As a factor it would leave nothing to
         * compare, since no two rows would share its level. */
        if (column->role == COLUMN_UNDECIDED && any_repeats && differs_in_every_row(sheet, column))
            set_aside(sheet, column, "all of its values differ");
        if (column->role == COLUMN_UNDECIDED || column->role == COLUMN_FACTOR) {
            column->role = COLUMN_FACTOR;
            *ARENA_PUSH(sheet->arena, sheet->factors, sheet->origin->record.factor_count) = column;
        }
    }
}

static size_t find_baseline(struct column *column)
{
    static const char *const unchanged[] = {"off", "0", "false", "no", NULL};
    struct word_set *values = &column->values;
    if (column->baseline) {
        const struct word *stated = word_set_find(values, column->baseline);
        /* A run that was cut short may have no trial at its baseline. */
        if (!stated)
            stated = word_set_add(values, column->baseline, column->baseline);
        return (size_t)(stated - values->words);
    }
    for (size_t i = 0; i < values->count; i++)
        if (words_among(values->words[i].text, unchanged))
            return i;
    return 0;
}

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
    if (stray && repeated > 1 && !column->marked)
        origin_note(sheet->origin, "Only row %zu has the level '%s' of '%s'; check that it is spelt as it was meant.",
                    stray->first_place, stray->text, column->name);
}

static bool make_factor(struct sheet *sheet, struct column *column, struct record_factor *factor, struct error *err)
{
    if (column->blank.row)
        return sheet_refuse(
            sheet, column->blank.row, column->index, err,
            "the level is missing; fill it in, or if this is no factor, list the factors with --factors");
    if (column->too_varied)
        return sheet_refuse(sheet, sheet->header.number, column->index, err,
                            "it passes the limit for a factor: 65,534 levels of 4,096 bytes each");
    if (column->values.count == 1 && !column->marked)
        return sheet_refuse(sheet, sheet->header.number, column->index, err,
                            "every row has '%.60s', and a factor needs two levels; list the factors with --factors",
                            column->values.words[0].text);
    note_stray_level(sheet, column);
    column->baseline_word = find_baseline(column);
    *factor = (struct record_factor){.name = column->name, .level_count = column->values.count};
    factor->levels = ARENA_NEW(sheet->arena, const char *, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        factor->levels[sheet_level_of(column, i)] = column->values.words[i].text;
    return true;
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
    choose_factors(sheet);
    if (record->factor_count > DATASET_MAX_FACTORS)
        return error_input(err, "%s: %zu columns are factors, and the limit is %d; choose some with --factors",
                           sheet->file.name, record->factor_count, DATASET_MAX_FACTORS);
    record->factors = ARENA_NEW(sheet->arena, struct record_factor, record->factor_count);
    for (size_t i = 0; i < record->factor_count; i++)
        if (!make_factor(sheet, sheet->factors[i], &record->factors[i], err))
            return false;

    sheet->metrics = ARENA_NEW(sheet->arena, struct column *, sheet->header.count);
    record->metrics = ARENA_NEW(sheet->arena, const char *, sheet->header.count);
    for (struct column *column = sheet->columns; column < end; column++) {
        if (column->role == COLUMN_METRIC) {
            sheet->metrics[record->metric_count] = column;
            record->metrics[record->metric_count++] = column->name;
        }
    }
    return check_rounds(sheet, err);
}
