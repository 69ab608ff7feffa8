#include "experiments/report/page/tracer.h"

#include <math.h>

#include "base/choices.h"
#include "base/names.h"
#include "base/text.h"
#include "experiments/report/evidence_tally.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/selection.h"

enum {
    MAX_CELLS = 4096,
    MAX_TRIALS = 12000, /* in half a megabyte; each cell gets its share */
    MAX_METRICS = 8,
};

struct traced_cell {
    uint16_t *levels;
    struct buffer trials;
    size_t trial_count;
};

struct tracer {
    const struct writeup *writeup;
    const struct code_spans *spans;
    size_t metrics[MAX_METRICS], metric_count; /* positions in the record */
    struct names cell_names, readings;
    struct traced_cell *cells;
    size_t cell_count, trials_each;
    struct buffer out;
};

static void add_list(struct buffer *out, const char *const *texts, size_t count)
{
    buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, i ? "," : "");
        escape_json(out, texts[i] ? texts[i] : "");
    }
    buffer_add_char(out, ']');
}

/* Those that are analysed, and the two that say most about whether a trial was sound. */
static void choose_metrics(struct tracer *tracer)
{
    const struct record *record = tracer->writeup->record;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t m = 0; m < record->metric_count && tracer->metric_count < MAX_METRICS; m++) {
            bool analysed = dataset_find_metric(tracer->writeup->analyses->data, record->metrics[m]) != DATASET_NONE;
            if (pass ? !analysed && choices_have(CHOICES("p99_us", "errors"), record->metrics[m]) : analysed)
                tracer->metrics[tracer->metric_count++] = m;
        }
    }
}

/* [NUMBER, ROUND, [VALUE...], FLAGS, [PROSE, CODE, PROSE...]], which ends early where there are no flags or cause. */
static void describe_trial(const struct tracer *tracer, const struct record_trial *trial, struct buffer *out)
{
    struct arena arena = {0};
    const char *values[MAX_METRICS] = {0};
    for (size_t i = 0; i < tracer->metric_count; i++) {
        double value = trial->cause ? NAN : trial->values[tracer->metrics[i]];
        values[i] = isfinite(value) ? arena_text(&arena, digits_plain(value).value) : "";
    }
    buffer_printf(out, "%s[%jd,%zu,", out->length ? "," : "",
                  (intmax_t)record_trial_number(tracer->writeup->record, trial), trial->round);
    add_list(out, values, tracer->metric_count);
    if (trial->flag_count || trial->cause) {
        buffer_add_char(out, ',');
        escape_json(out, text_join(&arena, trial->flags, trial->flag_count, " "));
    }
    if (trial->cause) {
        const char **pieces = code_spans_split(tracer->spans, trial->cause, &arena);
        size_t count = 0;
        while (pieces[count])
            count++;
        buffer_add_char(out, ',');
        add_list(out, pieces, count);
    }
    buffer_add_char(out, ']');
    arena_release(&arena);
}

static bool add_trial(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct tracer *tracer = context;
    struct arena *arena = tracer->writeup->arena;
    size_t index = (tracer->cell_count < MAX_CELLS ? names_add(&tracer->cell_names, trial->cell)
                                                   : names_find(&tracer->cell_names, trial->cell));
    if (index == NAMES_NONE)
        return true;
    if (index == tracer->cell_count)
        *ARENA_PUSH(arena, tracer->cells, tracer->cell_count) = (struct traced_cell){
            .levels = arena_copy(arena, trial->levels, tracer->writeup->record->factor_count * sizeof *trial->levels)};
    if (tracer->cells[index].trial_count++ < tracer->trials_each)
        describe_trial(tracer, trial, &tracer->cells[index].trials);
    return true;
}

/* Most readings are the same in every cell, so a cell has only their numbers, each followed by a count of trials. */
static void add_readings(struct tracer *tracer, const struct evidence_tally *tally, size_t cell)
{
    struct arena arena = {0};
    struct evidence_rows rows = evidence_of_cell(tally, tracer->cell_names.texts[cell], &arena);
    for (size_t i = 0; i < rows.count; i++) {
        const struct store_evidence *seen = &rows.items[i].reading;
        const char *texts[] = {seen->host, seen->setting, seen->wanted, seen->observed, seen->status};
        struct buffer list = {0};
        add_list(&list, texts, COUNT_OF(texts));
        buffer_printf(&tracer->out, "%s%zu,%zu", i ? "," : "", names_add(&tracer->readings, list.data),
                      rows.items[i].trials);
        buffer_release(&list);
    }
    arena_release(&arena);
}

static void add_cells(struct tracer *tracer, const struct evidence_tally *tally)
{
    const struct writeup *writeup = tracer->writeup;
    struct buffer *out = &tracer->out;
    buffer_add_text(out, "\"cells\":[");
    for (size_t i = 0; i < tracer->cell_count; i++) {
        const struct traced_cell *cell = &tracer->cells[i];
        buffer_printf(out, "%s{\"levels\":\"%s\",\"name\":", i ? "," : "",
                      selection_pattern(writeup, (struct selection){.levels = cell->levels}));
        escape_json(out, selection_name(writeup, cell->levels));
        buffer_printf(out, ",\"count\":%zu,\"trials\":[%s],\"readings\":[", cell->trial_count,
                      buffer_text(&cell->trials));
        add_readings(tracer, tally, i);
        buffer_add_text(out, "]}");
    }
    buffer_printf(out, "],\"readings\":[%s]",
                  text_join(writeup->arena, tracer->readings.texts, tracer->readings.count, ","));
}

static void add_head(struct tracer *tracer)
{
    const struct writeup *writeup = tracer->writeup;
    const struct analysis *part = writeup->analyses->parts;
    const char *metrics[MAX_METRICS] = {0};
    for (size_t i = 0; i < tracer->metric_count; i++)
        metrics[i] = writeup->record->metrics[tracer->metrics[i]];
    struct selection first = part->recommended
                                 ? selection_of_levels(writeup, part, part->recommended->cell.levels, NULL)
                                 : selection_of_set(writeup, part, 0, NULL);
    buffer_printf(&tracer->out, "{\"noun\":\"%s\",\"first\":\"%s\",\"unset\":\"%s\",\"metrics\":",
                  writeup->analyses->data->stored ? "Trial" : "Row", selection_pattern(writeup, first),
                  EVIDENCE_NOT_SET_NOTE);
    add_list(&tracer->out, metrics, tracer->metric_count);
    buffer_add_text(&tracer->out, ",\"source\":");
    escape_json(&tracer->out, writeup->commands.source);
    buffer_add_char(&tracer->out, ',');
}

bool tracer_data(const struct writeup *writeup, const struct code_spans *spans, const char **data, struct error *err)
{
    const struct record *record = writeup->record;
    struct tracer tracer = {writeup, spans, .cell_names = {.arena = writeup->arena},
                            .readings = {.arena = writeup->arena}};
    struct evidence_tally *tally;
    tracer.trials_each =
        record->trial_count <= MAX_TRIALS
            ? MAX_TRIALS
            : (size_t)(MAX_TRIALS / fmin(fmax((double)writeup->analyses->data->cell_count, 1), MAX_CELLS));
    choose_metrics(&tracer);
    bool ok = record->each_trial(record, &(struct record_query){0}, add_trial, &tracer, err) &&
              evidence_tally_read(writeup, &tally, err);
    if (ok) {
        add_head(&tracer);
        add_cells(&tracer, tally);
        buffer_add_char(&tracer.out, '}');
    }
    for (size_t i = 0; i < tracer.cell_count; i++)
        buffer_release(&tracer.cells[i].trials);
    *data = buffer_finish(&tracer.out, writeup->arena);
    return ok;
}
