/* One walk over all rows, which checks their shape and gathers what each column holds. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "base/units.h"
#include "base/utf8.h"
#include "experiments/csv/sheet.h"

enum {
    MAX_GUESSED_LEVELS = 4096, /* of a column that nobody called a factor */
    LONGEST_LEVEL = 4096,
    LARGEST_ROUND = 1000 * 1000 * 1000,
    MAX_LISTED_ROWS = 5,
    SHOWN_BYTES = 60,
};

struct survey {
    struct sheet *sheet;
    struct buffer cleaned, folded, remark_rows;
    size_t remarks;
};

static void sight(struct sheet *sheet, struct sighting *sighting, size_t row, const char *text)
{
    if (!sighting->row)
        *sighting = (struct sighting){row, utf8_repaired(sheet->arena, text, strnlen(text, SHOWN_BYTES))};
}

static void note_number(struct sheet *sheet, struct column *column, size_t row, const char *text)
{
    struct numeral numeral = numeral_read(text);
    double value = numeral_value(&numeral, numeral.mark);
    column->counts &= !*text || (value >= 0 && value <= LARGEST_ROUND && value == floor(value));
    column->has_zero |= value == 0;
    column->has_numbers |= numeral.kind >= NUMERAL_PLAIN;
    column->has_missing |= numeral.kind == NUMERAL_MISSING;
    if (numeral.kind == NUMERAL_TEXT) {
        sight(sheet, &column->text, row, text);
    } else if (numeral.kind == NUMERAL_PLAIN) {
        sight(sheet, &column->plain, row, text);
    } else if (numeral.kind == NUMERAL_AMBIGUOUS) {
        sight(sheet, &column->ambiguous[numeral.mark], row, text);
    } else if (numeral.kind == NUMERAL_CLEAR) {
        sight(sheet, &column->clear[numeral.mark], row, text);
        column->grouped[numeral.mark] |= numeral.grouped;
    }
}

static const char *value_key(const struct column *column, const char *text, struct buffer *scratch)
{
    return column->marked ? text : field_fold(text, scratch);
}

/* A parameter is blank in the rows to which it does not apply. */
static const char *level_text(const struct column *column, const char *field, struct buffer *scratch)
{
    const char *text = field_clean(field, column->marked && column->role == COLUMN_FACTOR, scratch);
    return *text || column->marked || column->heading != HEADING_PARAMETER || column->role == COLUMN_METRIC ? text
                                                                                                            : "none";
}

const struct word *sheet_word_in(const struct column *column, const struct sheet_row *row, struct buffer *cleaned,
                                 struct buffer *folded)
{
    const char *text = level_text(column, sheet_field(row, column->index), cleaned);
    return word_set_find(&column->values, value_key(column, text, folded));
}

/* Returns whether TEXT may be new to the column. */
static bool note_value(struct survey *survey, struct column *column, size_t row, const char *text)
{
    if (column->too_varied || column->role == COLUMN_METRIC)
        return true;
    const char *key = value_key(column, text, &survey->folded);
    struct word *word = word_set_find(&column->values, key);
    size_t most = column->role == COLUMN_UNDECIDED ? MAX_GUESSED_LEVELS : DATASET_MAX_LEVELS - 1;
    column->too_varied = !word && (column->values.count == most || strlen(text) > LONGEST_LEVEL);
    if (!word && !column->too_varied) {
        word = word_set_add(&column->values, key, text);
        word->first_place = row;
    }
    return !word || word->uses++ == 0;
}

static void note_field(struct survey *survey, struct column *column, size_t row, const char *field)
{
    if (column->role == COLUMN_IGNORED || column->role == COLUMN_CAUSE || column->role == COLUMN_FLAGS)
        return;
    bool exact = column->marked && column->role == COLUMN_FACTOR;
    const char *text = level_text(column, field, &survey->cleaned);
    bool blank = !*text && !exact;
    if (blank) {
        column->blanks++;
        sight(survey->sheet, &column->blank, row, text);
    }
    if (blank || note_value(survey, column, row, text))
        note_number(survey->sheet, column, row, text);
}

static bool is_digits(const char *text)
{
    return *text >= '0' && *text <= '9' && !text[strspn(text, "0123456789.")];
}

/* An unquoted 1,234 or 12,5 falls into two fields. Its second half lands where the header has no name, or it pushes a
 * blank last field past the header's end. */
static bool is_split_number(const struct sheet *sheet, const struct sheet_row *row, size_t index)
{
    if (sheet->file.separator != ',' || index == 0 || index > sheet->header.count ||
        sheet->columns[index - 1].role != COLUMN_METRIC || !is_digits(row->fields[index]) ||
        strchr(row->fields[index - 1], '.'))
        return false;
    if (index == sheet->header.count || !*sheet->columns[index].name)
        return true;
    return row->count > sheet->header.count && !sheet->columns[index].usually_filled &&
           sheet->columns[index].role == COLUMN_UNDECIDED;
}

static bool check_shape(const struct sheet *sheet, const struct sheet_row *row, struct error *err)
{
    size_t width = sheet->header.count;
    for (size_t i = 0; i < row->count; i++) {
        if (is_split_number(sheet, row, i))
            return sheet_refuse(sheet, row->number, i - 1, err,
                                "'%.30s,%.30s' looks like one number that its comma has split; write it without one",
                                row->fields[i - 1], row->fields[i]);
        if (i >= width && !field_blank(row->fields[i]))
            return sheet_refuse(sheet, row->number, i, err,
                                "the header in row %zu has only %zu columns; name this one too, or quote the field "
                                "that holds a separator",
                                sheet->header.number, width);
    }
    for (size_t i = row->count; i < width; i++) {
        const struct column *column = &sheet->columns[i];
        bool needed = column->role == COLUMN_METRIC ||
                      (column->usually_filled && column->role == COLUMN_UNDECIDED && column->heading != HEADING_NOTES);
        if (needed)
            return sheet_refuse(sheet, row->number, i, err,
                                "the row ends before this column; fill in what is missing, with NA for a failed trial");
    }
    return true;
}

static bool survey_row(void *context, const struct sheet_row *row, struct error *err)
{
    struct survey *survey = context;
    struct sheet *sheet = survey->sheet;
    enum row_kind kind = sheet_row_kind(sheet, row);
    if (kind == ROW_REMARK && survey->remarks++ < MAX_LISTED_ROWS)
        buffer_printf(&survey->remark_rows, "%s%zu", survey->remarks > 1 ? ", " : "", row->number);
    if (kind != ROW_TRIAL)
        return true;
    if (!check_shape(sheet, row, err))
        return false;
    for (size_t i = 0; i < sheet->header.count; i++)
        note_field(survey, &sheet->columns[i], row->number, sheet_field(row, i));
    sheet->row_count++;
    return true;
}

static void note_skipped(struct sheet *sheet)
{
    static const char *const reasons[] = {"a statistic of other rows", "in a unit that measures something else"};
    for (enum skip_reason why = SKIP_SUMMARY; why <= SKIP_OTHER_UNIT; why++) {
        const struct word *first = &sheet->first_skipped[why];
        if (first->uses)
            origin_note(sheet->origin, "rows-left-out", "%s row%s left out, such as row %zu: '%.60s' is %s.",
                        units_grouped((int64_t)first->uses).text, first->uses == 1 ? " was" : "s were",
                        first->first_place, first->text, reasons[why])
                ->serious = why == SKIP_OTHER_UNIT;
    }
}

static void note_remarks(const struct survey *survey)
{
    struct origin *origin = survey->sheet->origin;
    if (survey->remarks == 1)
        origin_note(origin, "rows-left-out", "Row %s was left out: it looks like a comment, units or a total.",
                    survey->remark_rows.data);
    else if (survey->remarks)
        origin_note(origin, "rows-left-out", "Rows %s%s were left out: they look like comments, units or totals.",
                    survey->remark_rows.data, survey->remarks > MAX_LISTED_ROWS ? " and more" : "");
}

static bool walk_rows(struct survey *survey, struct error *err)
{
    struct sheet *sheet = survey->sheet;
    survey->remarks = sheet->row_count = 0;
    buffer_truncate(&survey->remark_rows, 0);
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++) {
        memset(&column->values, 0, sizeof *column - offsetof(struct column, values));
        column->values.arena = sheet->arena;
        column->counts = true;
    }
    return sheet_each_row(&sheet->file, survey_row, survey, err);
}

bool sheet_survey(struct sheet *sheet, struct error *err)
{
    static void (*const skippers[])(struct sheet *) = {sheet_skip_summaries, sheet_skip_other_units};
    struct survey survey = {.sheet = sheet};
    bool ok = walk_rows(&survey, err);
    for (size_t i = 0; ok && i < COUNT_OF(skippers); i++) {
        skippers[i](sheet);
        ok = !sheet->first_skipped[i].uses || walk_rows(&survey, err);
    }
    note_remarks(&survey);
    note_skipped(sheet);
    buffer_release(&survey.cleaned);
    buffer_release(&survey.folded);
    buffer_release(&survey.remark_rows);
    return ok && (sheet->row_count || error_input(err, "%s: no trials follow the header in row %zu; add a row for each",
                                                  sheet->file.name, sheet->header.number));
}
