#include "experiments/dataset/csv/sheet.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "base/utf8.h"

void sheet_complain(const struct sheet *sheet, size_t row, size_t column, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *complaint = arena_vprintf(sheet->arena, format, arguments);
    va_end(arguments);
    const char *heading = sheet_field(&sheet->header, column);
    error_fill(err, ERROR_INPUT, "%s: row %zu, column %zu%s: %s", sheet->file.name, row, column + 1,
               *heading ? arena_printf(sheet->arena, " (%.60s)", heading) : "", complaint);
}

static bool count_failure(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct origin *origin = context;
    struct record *record = &origin->record;
    if (!trial->cause)
        return true;
    record->failed_count++;
    for (struct record_failure *known = record->failures; known < record->failures + record->failure_count; known++) {
        if (text_equal(known->cell, trial->cell) && text_equal(known->cause, trial->cause)) {
            known->count++;
            return true;
        }
    }
    if (record->failure_count < ORIGIN_MOST_FAILURES)
        record->failures[record->failure_count++] = (struct record_failure){
            arena_text(origin->arena, trial->cell), arena_text(origin->arena, trial->cause), 1, trial->id};
    return true;
}

static bool count_failures(struct sheet *sheet, struct error *err)
{
    struct record *record = &sheet->origin->record;
    for (size_t i = 0; i < record->metric_count; i++)
        if (!sheet->metrics[i]->has_missing)
            return true;
    record->failures = ARENA_NEW(sheet->arena, struct record_failure, ORIGIN_MOST_FAILURES);
    return sheet_each_trial(record, &(struct record_query){0}, count_failure, sheet->origin, err);
}

static void describe_file(struct sheet *sheet)
{
    struct record *record = &sheet->origin->record;
    record->source = sheet->origin->title = utf8_repaired(sheet->arena, sheet->file.name, strlen(sheet->file.name));
    const char *base = basename(record->source), *dot = strrchr(base, '.');
    record->name = dot && dot > base ? arena_copy(sheet->arena, base, (size_t)(dot - base)) : base;
    record->finished = true;
    record->each_trial = sheet_each_trial;
    record->reader = sheet;
    struct stat status;
    if (fstat(fileno(sheet->file.stream), &status) == 0)
        record->started_s = (double)status.st_mtime;
}

bool reader_open_csv(struct origin *origin, const struct origin_request *request, struct error *err)
{
    struct sheet *sheet = ARENA_NEW(origin->arena, struct sheet, 1);
    *sheet = (struct sheet){.origin = origin, .arena = origin->arena, .request = request};
    if (!sheet_file_open(arena_text(origin->arena, request->source), &sheet->file, err))
        return false;
    origin->stream = sheet->file.stream;
    describe_file(sheet);
    bool ok = sheet_find_layout(sheet, err) && sheet_name_columns(sheet, err) && sheet_survey(sheet, err) &&
              sheet_assign_roles(sheet, err) && count_failures(sheet, err);
    origin->record.trial_count = sheet->row_count;
    sheet->request = NULL;
    return ok;
}
