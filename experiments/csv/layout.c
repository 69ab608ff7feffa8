/* Finding the separator and the header, by trying each separator on the file's first rows. */
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "experiments/csv/sheet.h"

enum {
    SAMPLE_ROWS = 200,
    SAMPLE_BYTES = 2 * SHEET_MAX_ROW_BYTES,
};

struct guess {
    struct arena *arena;
    char separator;
    struct sheet_row rows[SAMPLE_ROWS]; /* cleaned, and none of them empty */
    size_t row_count, width, bytes;
    bool broken; /* the rows end at a fault */
    struct error fault;

    bool usually_filled[SHEET_MAX_COLUMNS];
    const struct sheet_row *header; /* NULL if there are no rows */
    bool names_metric;
    size_t misfits; /* rows below the header that are not as wide as it */
};

static bool is_full(const struct guess *guess)
{
    return guess->row_count == SAMPLE_ROWS || guess->bytes > SAMPLE_BYTES;
}

static bool take_sample(void *context, const struct sheet_row *row, struct error *err)
{
    (void)err;
    struct guess *guess = context;
    if (!sheet_count_filled(row))
        return true;
    struct buffer scratch = {0};
    const char **fields = ARENA_NEW(guess->arena, const char *, row->count);
    for (size_t i = 0; i < row->count; i++) {
        /* The end of a `factor:` heading is a level, whose spaces count. */
        bool exact = text_starts(row->fields[i], "factor:");
        fields[i] = arena_text(guess->arena, field_clean(row->fields[i], exact, &scratch));
        guess->bytes += strlen(fields[i]) + 1;
    }
    buffer_release(&scratch);
    guess->rows[guess->row_count++] = (struct sheet_row){row->number, fields, row->count};
    guess->width = MAX(guess->width, row->count);
    return !is_full(guess);
}

/* Judged by the later half of the sample, which no title reaches. */
static void find_usually_filled(struct guess *guess)
{
    size_t first = guess->row_count / 2;
    for (size_t column = 0; column < guess->width; column++) {
        size_t filled = 0;
        for (size_t i = first; i < guess->row_count; i++)
            filled += *sheet_field(&guess->rows[i], column) != '\0';
        guess->usually_filled[column] = 2 * filled > guess->row_count - first;
    }
}

/* R and pandas leave the first column, which numbers the rows, without a name. */
static bool names_every_column(const struct guess *guess, const struct sheet_row *row)
{
    for (size_t column = 1; column < guess->width; column++)
        if (guess->usually_filled[column] && !*sheet_field(row, column))
            return false;
    return true;
}

static bool names_metric(const struct sheet *sheet, const struct sheet_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (sheet_is_wanted_metric(sheet, row->fields[i]))
            return true;
    return false;
}

static bool has_number(const struct sheet_row *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (numeral_read(row->fields[i]).kind >= NUMERAL_PLAIN)
            return true;
    return false;
}

/* The header is the first of the rows that look most like one. */
static void find_header(const struct sheet *sheet, struct guess *guess)
{
    int best = -1;
    for (const struct sheet_row *row = guess->rows; row < guess->rows + guess->row_count; row++) {
        bool metric = names_metric(sheet, row), words = !has_number(row);
        int score =
            8 * metric + 4 * words + 2 * (words && names_every_column(guess, row)) + (sheet_count_filled(row) > 1);
        if (score > best) {
            best = score;
            guess->header = row;
            guess->names_metric = metric;
        }
    }
    for (const struct sheet_row *row = guess->header; row && row < guess->rows + guess->row_count; row++)
        guess->misfits += row->count != guess->header->count;
}

static struct guess *try_separator(const struct sheet *sheet, char separator, struct arena *arena)
{
    struct guess *guess = ARENA_NEW(arena, struct guess, 1);
    guess->arena = arena;
    guess->separator = separator;
    struct sheet_file file = {sheet->file.name, sheet->file.stream, separator};
    guess->broken = !sheet_each_row(&file, take_sample, guess, &guess->fault) && !is_full(guess);
    find_usually_filled(guess);
    find_header(sheet, guess);
    return guess;
}

static bool is_better(const struct guess *a, const struct guess *b)
{
    if (!a->header || !b->header)
        return a->header && a->header->count > 1;
    if ((a->header->count > 1) != (b->header->count > 1) && a->names_metric == b->names_metric)
        return a->header->count > 1;
    if (a->names_metric != b->names_metric)
        return a->names_metric;
    if (a->broken != b->broken)
        return b->broken;
    if (a->misfits != b->misfits)
        return a->misfits < b->misfits;
    return a->header->count > b->header->count;
}

static bool adopt(struct sheet *sheet, const struct guess *guess, struct error *err)
{
    if (guess->broken && !guess->names_metric) {
        *err = guess->fault;
        return false;
    }
    if (!guess->header)
        return error_input(err, "'%s' is empty; it needs a header and a row for each trial", sheet->file.name);
    sheet->file.separator = guess->separator;
    sheet->header = *guess->header;
    sheet->header.fields = ARENA_NEW(sheet->arena, const char *, sheet->header.count);
    sheet->columns = ARENA_NEW(sheet->arena, struct column, sheet->header.count);
    for (size_t i = 0; i < sheet->header.count; i++) {
        sheet->header.fields[i] = arena_text(sheet->arena, guess->header->fields[i]);
        sheet->columns[i] = (struct column){.index = i, .usually_filled = guess->usually_filled[i]};
    }
    return true;
}

bool sheet_find_layout(struct sheet *sheet, struct error *err)
{
    struct arena samples = {0};
    const struct guess *best = try_separator(sheet, ',', &samples);
    for (const char *separator = ";\t"; *separator; separator++) {
        const struct guess *guess = try_separator(sheet, *separator, &samples);
        if (is_better(guess, best))
            best = guess;
    }
    bool ok = adopt(sheet, best, err);
    arena_release(&samples);
    return ok;
}
