#include "experiments/csv/open.h"

#include <string.h>
#include <sys/stat.h>

#include "base/utf8.h"
#include "experiments/csv/sheet.h"

struct tally {
    struct record *record;
    struct word_set kinds; /* a cell and a cause; in the order of the record's failures */
    struct buffer key;
};

static bool count_failure(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct tally *tally = context;
    struct record *record = tally->record;
    if (!trial->cause)
        return true;
    record->failed_count++;
    buffer_truncate(&tally->key, 0);
    buffer_printf(&tally->key, "%s,,%s", trial->cell, trial->cause);
    const struct word *known = word_set_find(&tally->kinds, tally->key.data);
    if (known) {
        record->failures[known - tally->kinds.words].count++;
    } else if (record->failure_count < ORIGIN_MAX_FAILURES) {
        const char *cell = word_set_add(&tally->kinds, tally->key.data, trial->cell)->text;
        record->failures[record->failure_count++] =
            (struct store_failure){cell, arena_text(tally->kinds.arena, trial->cause), 1, trial->id};
    }
    return true;
}

static bool count_failures(struct sheet *sheet, struct error *err)
{
    struct record *record = &sheet->origin->record;
    for (size_t i = 0; !sheet->outcome_count && i < record->metric_count; i++)
        if (!sheet->metrics[i]->has_missing)
            return true;
    record->failures = ARENA_NEW(sheet->arena, struct store_failure, ORIGIN_MAX_FAILURES);
    struct tally tally = {.record = record, .kinds = {.arena = sheet->arena}};
    bool ok = sheet_each_trial(record, &(struct record_query){0}, count_failure, &tally, err);
    buffer_release(&tally.key);
    return ok;
}

static void describe_file(struct sheet *sheet)
{
    struct record *record = &sheet->origin->record;
    record->path = record->source = sheet->origin->title =
        utf8_repaired(sheet->arena, sheet->file.name, strlen(sheet->file.name));
    const char *base = basename(record->source), *dot = strrchr(base, '.');
    record->name = dot && dot > base ? arena_copy(sheet->arena, base, (size_t)(dot - base)) : base;
    record->finished = true;
    record->each_trial = sheet_each_trial;
    record->reader = sheet;
    struct stat status;
    if (fstat(fileno(sheet->file.stream), &status) == 0)
        record->started_s = (double)status.st_mtime;
}

bool sheet_open(struct origin *origin, const struct origin_request *request, struct error *err)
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
