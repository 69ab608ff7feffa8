/* Columns that mark rows as failed. */
#include <stdlib.h>
#include <string.h>

#include "base/choices.h"
#include "base/units.h"
#include "experiments/csv/sheet.h"

enum outcome {
    OUTCOME_UNCLEAR,
    OUTCOME_WORKED,
    OUTCOME_FAILED,
};

static enum outcome outcome_of_status(const char *text)
{
    if (field_among(text, CHOICES("ok", "success", "succeeded", "pass", "passed", "complete", "completed", "done",
                                  "finished", "0")))
        return OUTCOME_WORKED;
    if (field_among(text, CHOICES("fail", "failed", "failure", "error", "ko", "timeout", "crash", "crashed", "killed",
                                  "oom", "pruned", "running", "waiting", "cancelled", "aborted", "skipped")) ||
        text_starts(text, "Non HTTP"))
        return OUTCOME_FAILED;
    if (strlen(text) == 3 && strspn(text, "0123456789") == 3 && *text >= '1' && *text <= '5')
        return *text < '4' ? OUTCOME_WORKED : OUTCOME_FAILED;
    return OUTCOME_UNCLEAR;
}

static enum outcome outcome_of(const struct column *column, const char *text)
{
    bool yes = field_among(text, CHOICES("true", "yes", "1")), no = field_among(text, CHOICES("false", "no", "0"));
    int64_t code;
    if (column->heading == HEADING_SUCCESS)
        return yes ? OUTCOME_WORKED : no ? OUTCOME_FAILED : OUTCOME_UNCLEAR;
    if (column->heading == HEADING_STATUS)
        return outcome_of_status(text);
    /* A column called "failed" may count requests, and one called "error" may be a statistic. */
    bool is_code = strcasestr(column->name, "code") || strcasestr(column->name, "status");
    if (yes || (is_code && units_parse_integer(text, &code) && code))
        return OUTCOME_FAILED;
    return no ? OUTCOME_WORKED : OUTCOME_UNCLEAR;
}

static bool tells_outcomes(const struct column *column)
{
    bool clear = column->role == COLUMN_UNDECIDED && column->heading >= HEADING_SUCCESS && !column->declared &&
                 !column->too_varied && column->values.count;
    for (size_t i = 0; clear && i < column->values.count; i++)
        clear = outcome_of(column, column->values.words[i].text) != OUTCOME_UNCLEAR;
    return clear;
}

static void adopt(struct sheet *sheet, struct column *column)
{
    const struct word *first = NULL;
    size_t rows = 0;
    column->role = COLUMN_OUTCOME;
    for (struct word *word = column->values.words; word < column->values.words + column->values.count; word++) {
        word->fails = outcome_of(column, word->text) == OUTCOME_FAILED;
        rows += word->fails ? word->uses : 0;
        first = first || !word->fails ? first : word;
    }
    if (!first) {
        origin_note(sheet->origin, "column-left-out", "Column '%s' was left out, as it marks no row as failed.",
                    column->name);
        return;
    }
    *ARENA_PUSH(sheet->arena, sheet->outcomes, sheet->outcome_count) = column;
    origin_note(sheet->origin, "column-left-out",
                "Column '%s' marks %s row%s as failed, as in row %zu ('%.30s'), so their values do not count.",
                column->name, units_grouped((int64_t)rows).text, text_plural(rows), first->first_place, first->text)
        ->serious = rows > sheet->most_marked_failed;
    sheet->most_marked_failed = rows > sheet->most_marked_failed ? rows : sheet->most_marked_failed;
}

void sheet_find_outcomes(struct sheet *sheet)
{
    /* Those that say so outright come first, and an HTTP status that only repeats them is not said loudly again. */
    for (enum heading_kind kind = HEADING_SUCCESS; kind <= HEADING_STATUS; kind++)
        for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++)
            if (column->heading == kind && tells_outcomes(column))
                adopt(sheet, column);
}
