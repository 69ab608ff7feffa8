/* Deciding which columns are factors, and saying why each of the others is left out. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "experiments/csv/relations.h"

enum {
    MAX_PLAIN_LEVELS = 8, /* a column with more, most of them seen once, is no factor */
    FEWEST_ROWS_TO_JUDGE = 4,
    MAX_SETTING_VALUES = 64, /* of a column that is left out, for it to be set against the factors */
    MAX_NAMED = 12,
};

/* For one column, and for several. */
static const char *const reasons[][2] = {
    [LEFT_OUT_EMPTY] = {"it is empty", "they are empty"},
    [LEFT_OUT_CONSTANT] = {"it never changes", "they never change"},
    [LEFT_OUT_NOTES] = {"it looks like notes", "they look like notes"},
    [LEFT_OUT_COUNTER] = {"it counts or names the rows", "they count or name the rows"},
    [LEFT_OUT_RESULT] = {"it is a result or a statistic", "they are results or statistics"},
    [LEFT_OUT_VARIED] = {"most of its values differ", "most of their values differ"},
    [LEFT_OUT_FOLLOWS] = {"it follows from the factors", "they follow from the factors"},
    [LEFT_OUT_UNLISTED] = {"--factors does not name it", "--factors does not name them"},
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

static bool is_switch(const struct column *column)
{
    bool all = column->values.count == 2;
    for (size_t i = 0; all && i < column->values.count; i++)
        all = dataset_switch_state(column->values.words[i].text) != 0;
    return all;
}

/* Someone chose its values: each recurs and, unless rounds show that there was a design, about equally often. */
static bool looks_chosen(const struct sheet *sheet, const struct column *column)
{
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t i = 0; i < column->values.count; i++) {
        size_t uses = column->values.words[i].uses;
        fewest = uses < fewest ? uses : fewest;
        most = uses > most ? uses : most;
    }
    return !column->too_varied && fewest > 1 && (sheet->round || 4 * fewest >= most);
}

static bool counts_up(const struct column *column)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < column->values.count; i++) {
        double value = numeral_read(column->values.words[i].text).values[DECIMAL_POINT];
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return column->counts && !is_switch(column) &&
           (mostly_seen_once(column) || most - least + 1 == (double)column->values.count);
}

static enum left_out objection_by_heading(const struct sheet *sheet, const struct column *column)
{
    bool measured = (!column->text.row || mostly_seen_once(column)) && !looks_chosen(sheet, column);
    switch (column->heading) {
    case HEADING_NOTES:
        return LEFT_OUT_NOTES;
    case HEADING_IDENTIFIER:
        return is_switch(column) ? LEFT_OUT_NOT : LEFT_OUT_COUNTER;
    case HEADING_INDEX:
        return counts_up(column) ? LEFT_OUT_COUNTER : LEFT_OUT_NOT;
    case HEADING_COUNT:
        return measured ? LEFT_OUT_COUNTER : LEFT_OUT_NOT;
    case HEADING_STATISTIC:
    case HEADING_RESULT:
    case HEADING_FAILURE:
        return measured && column->has_numbers        ? LEFT_OUT_RESULT
               : measured && column->values.count > 2 ? LEFT_OUT_VARIED
                                                      : LEFT_OUT_NOT;
    default:
        return LEFT_OUT_NOT;
    }
}

static bool is_constant(const struct sheet *sheet, const struct column *column)
{
    return column->values.count == 1 && !column->too_varied && !column->marked &&
           column->blanks <= (column->declared ? 0 : sheet->most_marked_failed);
}

/* What speaks against a column, taken by itself. */
static enum left_out objection(const struct sheet *sheet, const struct column *column)
{
    if (column->blanks == sheet->row_count)
        return LEFT_OUT_EMPTY;
    if (is_constant(sheet, column))
        return LEFT_OUT_CONSTANT;
    if (column->declared)
        return column->too_varied ? LEFT_OUT_VARIED : LEFT_OUT_NOT;
    enum left_out by_heading = objection_by_heading(sheet, column);
    if (by_heading)
        return by_heading;
    if (column->too_varied || (column->values.count > MAX_PLAIN_LEVELS && mostly_seen_once(column) &&
                               (column->index || column->has_numbers || !sheet->has_parameters)))
        return LEFT_OUT_VARIED;
    bool sparse = 2 * column->blanks >= sheet->row_count;
    bool varied = mostly_seen_once(column), prose = has_sentence(column);
    return (sparse && (varied || prose)) || (column->blanks && varied && prose) ? LEFT_OUT_NOTES : LEFT_OUT_NOT;
}

static bool differs_in_every_row(const struct sheet *sheet, const struct column *column)
{
    return sheet->row_count >= FEWEST_ROWS_TO_JUDGE && column->values.count == sheet->row_count;
}

static bool is_candidate(const struct column *column)
{
    return (column->role == COLUMN_UNDECIDED || column->role == COLUMN_FACTOR) && !column->left_out;
}

static bool is_listed(const struct sheet *sheet, const struct column *column)
{
    for (size_t i = 0; i < sheet->origin->record.factor_count; i++)
        if (sheet->factors[i] == column)
            return true;
    return false;
}

/* A first column of names, such as commands, may be all that tells the rows apart. */
static bool names_the_rows(const struct sheet *sheet, const struct column *column)
{
    return !column->index && !column->has_numbers && *column->name && !column->blanks && !column->too_varied &&
           column->heading == HEADING_PLAIN && column->values.count > 1 &&
           (column->left_out == LEFT_OUT_VARIED || (sheet->has_parameters && !column->left_out));
}

static void judge_alone(struct sheet *sheet)
{
    struct column *end = sheet->columns + sheet->header.count, *fallback = NULL;
    bool any_repeats = false, any_left = false;
    for (struct column *column = sheet->columns; column < end; column++) {
        if (!is_candidate(column))
            continue;
        if (column->role == COLUMN_UNDECIDED)
            column->left_out = objection(sheet, column);
        else if (is_constant(sheet, column))
            column->left_out = LEFT_OUT_CONSTANT;
        if (sheet->request->factors && !column->left_out && !is_listed(sheet, column))
            column->left_out = LEFT_OUT_UNLISTED;
        any_left |= !column->left_out;
        any_repeats |= !column->left_out && !differs_in_every_row(sheet, column);
        bool swept = column->left_out == LEFT_OUT_RESULT && column->heading == HEADING_RESULT && !column->index &&
                     column->values.count <= MAX_PLAIN_LEVELS;
        fallback = swept || names_the_rows(sheet, column) ? column : fallback;
    }
    if (fallback && !any_left && !sheet->request->factors)
        fallback->left_out = LEFT_OUT_NOT;
    /* In a small file, a second metric has too few values for `objection`. As a factor it would leave nothing to
     * compare, since no two rows would share its level. */
    for (struct column *column = sheet->columns; column < end && any_repeats; column++)
        if (is_candidate(column) && column->role == COLUMN_UNDECIDED && !column->declared &&
            differs_in_every_row(sheet, column) && !names_the_rows(sheet, column))
            column->left_out = LEFT_OUT_VARIED;
}

static bool may_follow(const struct column *column)
{
    return is_candidate(column) && column->role == COLUMN_UNDECIDED && !column->declared && !is_switch(column);
}

static bool is_setting_left_out(const struct column *column)
{
    bool unlisted = column->left_out == LEFT_OUT_UNLISTED && column->heading != HEADING_COUNT &&
                    column->heading != HEADING_RESULT && column->heading != HEADING_STATISTIC;
    return (unlisted || column->left_out == LEFT_OUT_NOTES) && *column->name && !column->too_varied &&
           column->values.count <= MAX_SETTING_VALUES && !mostly_seen_once(column);
}

static void follow_parameters(struct sheet *sheet, const struct relations *relations)
{
    struct column *end = sheet->columns + sheet->header.count, **parameters = NULL;
    size_t count = 0, groups;
    for (struct column *column = sheet->columns; column < end; column++)
        if (is_candidate(column) && column->heading == HEADING_PARAMETER)
            *ARENA_PUSH(relations->arena, parameters, count) = column;
    for (struct column *column = sheet->columns; count && column < end; column++) {
        if (may_follow(column) && relations_follows(relations, column, parameters, count, &groups)) {
            column->left_out = LEFT_OUT_FOLLOWS;
            column->confounded = column->values.count < groups && groups < sheet->row_count ? *parameters : NULL;
        }
    }
    /* Two commands, each run with every value of a parameter: only their names tell the rows apart. */
    for (size_t i = 0; i < count; i++)
        if (is_candidate(sheet->columns) && parameters[i] != sheet->columns &&
            relations_follows(relations, parameters[i], &sheet->columns, 1, &groups) &&
            names_the_rows(sheet, sheet->columns))
            parameters[i]->left_out = LEFT_OUT_FOLLOWS;
}

/* The later of two columns that give each other goes. */
static void follow_columns(struct sheet *sheet, const struct relations *relations)
{
    struct column *end = sheet->columns + sheet->header.count;
    size_t groups;
    for (struct column *column = end; column-- > sheet->columns;) {
        for (struct column *cause = sheet->columns; cause < end && may_follow(column); cause++) {
            if (cause == column || !is_candidate(cause) || cause->too_varied || mostly_seen_once(cause) ||
                !relations_follows(relations, column, &cause, 1, &groups))
                continue;
            bool measured = column->heading >= HEADING_COUNT && column->heading <= HEADING_RESULT;
            if (cause > column && !measured && groups == column->values.count)
                continue;
            column->left_out = LEFT_OUT_FOLLOWS;
            column->confounded = measured ? NULL : cause;
        }
    }
}

static void find_confounded(struct sheet *sheet, const struct relations *relations)
{
    struct column *end = sheet->columns + sheet->header.count;
    for (struct column *column = sheet->columns; column < end; column++)
        for (struct column *factor = sheet->columns; is_setting_left_out(column) && factor < end; factor++)
            if (!column->confounded && is_candidate(factor) && !factor->too_varied &&
                relations_is_uneven(relations, column, factor))
                column->confounded = factor;
}

static bool judge_together(struct sheet *sheet, struct error *err)
{
    struct arena scratch = {0};
    struct relations relations = {.arena = &scratch};
    bool needed = false;
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        needed |= may_follow(column) || is_setting_left_out(column);
        if ((is_candidate(column) && !column->too_varied) || is_setting_left_out(column))
            *ARENA_PUSH(&scratch, relations.columns, relations.column_count) = column;
    }
    needed &= relations.column_count > 1 && relations.column_count <= 2 * (size_t)DATASET_MAX_FACTORS;
    bool ok = !needed || relations_read(sheet, &relations, err);
    if (ok && needed) {
        follow_parameters(sheet, &relations);
        follow_columns(sheet, &relations);
        find_confounded(sheet, &relations);
    }
    arena_release(&scratch);
    return ok;
}

static void note_reason(struct sheet *sheet, enum left_out reason)
{
    struct word_list names = {0};
    for (const struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++)
        if (column->left_out == reason && *column->name && !column->confounded &&
            !(reason == LEFT_OUT_EMPTY && column->heading == HEADING_NOTES))
            words_add(sheet->arena, &names, "'%s'", column->name);
    bool several = names.count > 1, nameable = reason > LEFT_OUT_CONSTANT && reason != LEFT_OUT_UNLISTED;
    if (names.count)
        origin_note(sheet->origin, "column-left-out", "Column%s %s %s left out, as %s%s.", text_plural(names.count),
                    words_join(sheet->arena, names, MAX_NAMED), several ? "were" : "was", reasons[reason][several],
                    !nameable ? ""
                    : several ? "; --factors can name them"
                              : "; --factors can name it");
}

static void note_left_out(struct sheet *sheet)
{
    for (const struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        if (column->confounded)
            origin_note(
                sheet->origin, "column-left-out",
                "Column '%s' was left out, but it differs between the levels of '%s': the gains may be its doing.",
                column->name, column->confounded->name)
                ->serious = true;
        else if (column->left_out && !*column->name && column->left_out != LEFT_OUT_EMPTY)
            origin_note(sheet->origin, "column-left-out", "Column %zu was left out, as it has no name.",
                        column->index + 1);
    }
    for (enum left_out reason = LEFT_OUT_EMPTY; reason <= LEFT_OUT_UNLISTED; reason++)
        note_reason(sheet, reason);
}

/* A column that is no factor still serves as a metric, if its numbers are beyond doubt. */
static bool serves_as_metric(struct sheet *sheet, struct column *column)
{
    struct error doubt;
    bool bookkeeping =
        column->left_out == LEFT_OUT_CONSTANT && column->kind.sort == METRIC_UNKNOWN && !sheet->request->factors;
    return column->role == COLUMN_UNDECIDED && *column->name && column->has_numbers && !bookkeeping &&
           sheet_check_numbers(sheet, column, &doubt);
}

bool sheet_choose_factors(struct sheet *sheet, struct error *err)
{
    judge_alone(sheet);
    if (!judge_together(sheet, err))
        return false;
    note_left_out(sheet);
    size_t *count = &sheet->origin->record.factor_count, listed = *count;
    *count = 0;
    for (size_t i = 0; i < listed; i++)
        if (!sheet->factors[i]->left_out)
            sheet->factors[(*count)++] = sheet->factors[i];
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        if (column->left_out) {
            column->role = serves_as_metric(sheet, column) ? COLUMN_METRIC : COLUMN_IGNORED;
        } else if (is_candidate(column) && !sheet->request->factors) {
            column->role = COLUMN_FACTOR;
            *ARENA_PUSH(sheet->arena, sheet->factors, *count) = column;
        }
    }
    return true;
}
