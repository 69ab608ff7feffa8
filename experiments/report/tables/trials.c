/* Every measuring trial, streamed. As CSV it has the columns that record.h lays down, so that it reads back.
 * And the failed ones, by cause. */
#include <math.h>
#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "experiments/report/formats/format.h"
#include "experiments/report/selection.h"
#include "experiments/report/tables/tables.h"

enum {
    MAX_PLAIN_LEVELS = 8, /* the CSV reader may take a column with more for notes */
};

struct listing {
    const struct writeup *writeup;
    const struct record *record;
    size_t *metrics; /* the record's, in the order of the columns */
    struct table *table;
    struct arena scratch;
    size_t count, most;
};

static bool is_plain_word(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_-")];
}

/* Whether the CSV reader, left to its own rules, finds this factor, its levels and its baseline. */
static bool reads_back_unaided(const struct factor *factor, const char *baseline)
{
    static const char *const taken[] = {"trial", "round", NULL};
    if (!is_plain_word(factor->name) || choices_have(taken, factor->name) || factor->level_count > MAX_PLAIN_LEVELS)
        return false;
    for (size_t i = 0; i < factor->level_count; i++) {
        const char *level = factor->levels[i];
        if (!is_plain_word(level) || (dataset_switch_state(level) < 0) != text_equal(level, baseline))
            return false;
    }
    return true;
}

static const char *factor_key(const struct writeup *writeup, const struct factor *factor)
{
    const struct dataset *data = writeup->analyses->data;
    size_t index = dataset_find_factor(data, factor->name);
    if (index == DATASET_NONE || factor->level_count < 2)
        return arena_printf(writeup->arena, "trial:factor:%s", factor->name);
    const char *baseline = data->factors[index].levels[data->factors[index].baseline];
    if (writeup->format == &table_format_csv && !reads_back_unaided(factor, baseline))
        return arena_printf(writeup->arena, "factor:%s=%s", factor->name, baseline);
    if (text_equal(factor->name, "trial") || text_equal(factor->name, "round"))
        return arena_printf(writeup->arena, "factor:%s", factor->name);
    return factor->name;
}

/* The analysed metrics come first, and people see only those. */
static void add_metric_columns(const struct writeup *writeup, struct table *table, size_t *order)
{
    for (int analysed = 1; analysed >= 0; analysed--) {
        for (size_t i = 0; i < writeup->record->metric_count; i++) {
            const char *name = writeup->record->metrics[i];
            if ((dataset_find_metric(writeup->analyses->data, name) != DATASET_NONE) != analysed)
                continue;
            table_column(table, TABLE_NUMBER, arena_printf(table->arena, "metric:%s", name), analysed ? name : NULL);
            *order++ = i;
        }
    }
}

static bool add_trial(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct listing *listing = context;
    const struct record *record = listing->record;
    struct table *table = listing->table;
    if (listing->count == listing->most)
        return true;
    table_count(table, trial->id);
    table_number(table, trial->round ? (double)trial->round : NAN);
    for (size_t f = 0; f < record->factor_count; f++)
        table_text(table, record->factors[f].levels[trial->levels[f]]);
    for (size_t m = 0; m < record->metric_count; m++)
        table_number(table, trial->cause ? NAN : trial->values[listing->metrics[m]]);
    table_text(table, timestamp_utc(&listing->scratch, trial->started_s));
    table_text(table, trial->testbed);
    table_text(table, trial->flag_count ? text_join(&listing->scratch, trial->flags, trial->flag_count, " ") : NULL);
    table_text(table, trial->cause);
    table_number(table, trial->boot ? (double)trial->boot : NAN);
    if (listing->writeup->traceable)
        table_link_row(table,
                       (struct table_link){
                           arena_printf(table->arena, "%jd · %s", (intmax_t)trial->id,
                                        selection_name(listing->writeup, trial->levels)),
                           selection_pattern(listing->writeup, (struct selection){.levels = (uint16_t *)trial->levels}),
                           record_trial_number(record, trial)});
    if (++listing->count % 256 == 0)
        arena_release(&listing->scratch);
    return true;
}

static bool stream_trials(struct table *table, void *context, struct error *err)
{
    struct listing *listing = context;
    listing->table = table;
    bool ok =
        listing->record->each_trial(listing->record, &(struct record_query){.boots = true}, add_trial, listing, err);
    arena_release(&listing->scratch);
    return ok;
}

bool tables_trials(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    const struct record *record = writeup->record;
    struct listing *listing = ARENA_NEW(table->arena, struct listing, 1);
    *listing = (struct listing){writeup, record, .most = SIZE_MAX,
                                .metrics = ARENA_NEW(table->arena, size_t, record->metric_count)};
    table->title = "Trials, in the order in which they ran";
    table->stream = stream_trials;
    table->context = listing;

    table_column(table, TABLE_NUMBER, "trial", "Trial");
    table_column(table, TABLE_NUMBER, "round", "Round");
    for (size_t f = 0; f < record->factor_count; f++)
        table_column(table, TABLE_TEXT, factor_key(writeup, &record->factors[f]), record->factors[f].name);
    table_end_names(table);
    add_metric_columns(writeup, table, listing->metrics);
    table_column(table, TABLE_TEXT, "trial:started", record->run ? "Started" : NULL);
    table_column(table, TABLE_TEXT, "trial:testbed", NULL);
    table_column(table, TABLE_TEXT, "trial:flags", record->flag_count ? "Flags" : NULL);
    table_column(table, TABLE_PROSE, "trial:cause", record->failed_count ? "Failure" : NULL)->has_messages = true;
    table_column(table, TABLE_NUMBER, "trial:boot", NULL);
    return true;
}

bool tables_first_trials(const struct writeup *writeup, struct table *table, size_t most, struct error *err)
{
    if (!tables_trials(writeup, table, err))
        return false;
    struct listing *listing = table->context;
    listing->most = most;
    table->stream = NULL;
    return stream_trials(table, listing, err);
}

bool tables_failures(const struct writeup *writeup, struct table *table, struct error *err)
{
    (void)err;
    const struct record *record = writeup->record;
    table->title = "Failed trials";
    table_column(table, TABLE_PROSE, "cell", "Cell");
    table_column(table, TABLE_NUMBER, "trials", "Trials");
    table_column(table, TABLE_NUMBER, "first_trial", "First");
    table_column(table, TABLE_PROSE, "cause", "Cause")->has_messages = true;
    size_t listed = 0;
    for (size_t i = 0; i < record->failure_count; i++) {
        table_text(table, record->failures[i].cell);
        table_count(table, (int64_t)record->failures[i].count);
        table_count(table, record->failures[i].first_trial);
        table_text(table, record->failures[i].cause);
        listed += record->failures[i].count;
    }
    if (listed < record->failed_count)
        table_note(table, "Failed trials that are not listed: %zu.", record->failed_count - listed);
    table_note(table, record->failed_count ? "A failed trial is left out of every number." : "No trial failed.");
    return true;
}
