#include "cmd/source.h"

#include <math.h>

#include "base/choices.h"
#include "base/text.h"
#include "cmd/overrides.h"
#include "cmd/terminal.h"
#include "experiments/dataset/origin.h"
#include "experiments/report/findings/json.h"
#include "experiments/report/selection.h"
#include "store/store.h"

const struct flag source_flags[] = {
    {.name = "metric",
     .value = "NAME",
     .help = "The metric to analyse (default: the run's own). A pattern such as '*.rps' analyses each match and their "
             "geometric mean; a,b analyses both."},
    {.name = "better",
     .value = "DIRECTION",
     .help = "Which way is better (default: the run's own; else what the metric's name or unit implies, and "
             "failing that higher, with a warning).",
     .choices = CHOICES("higher", "lower")},
    {.name = "scale",
     .value = "SCALE",
     .help = "What independent changes do: multiply their percentages (log, the default) or add their gains (linear).",
     .choices = CHOICES("log", "linear")},
    {.name = "margin", .value = "PERCENT", .help = "The largest difference that does not matter (default: 5%)."},
    {.name = "alpha",
     .value = "CHANCE",
     .help = "The accepted chance of a false finding (default: 0.05, for 95% intervals)."},
    {.name = "factors", .value = "A,B,C", .help = "The factors to analyse, in their declared order (default: all)."},
    {.name = "baseline",
     .value = "FACTOR=LEVEL",
     .help = "The level that a factor starts from. Takes a list, parted by commas.",
     .repeatable = true},
    {.name = "cost",
     .value = "FACTOR=N",
     .help = "A change's relative effort, for the best order (default: 1). Takes a list, parted by commas.",
     .repeatable = true},
    {.name = "limits",
     .value = "METRIC=BOUND",
     .help = "Bounds on other metrics that a recommended cell must keep (default: the run's own). Takes a list, parted "
             "by commas; <= and >= say which kind."},
    {.name = "decimal",
     .value = "MARK",
     .help = "The decimal mark of a CSV file whose numbers could be read either way.",
     .choices = CHOICES("point", "comma")},
    {0},
};

static bool has_metric(const struct dataset *data, const char *name)
{
    return dataset_find_metric(data, name) != DATASET_NONE;
}

/* Every data set of one origin has the same rows, so their metrics can stand side by side. */
static bool read_metrics(const struct origin *origin, struct dataset **out, struct error *err)
{
    size_t count;
    const char **names = origin_metrics(origin, &count);
    if (!origin_dataset(origin, names[0], out, err))
        return false;
    struct dataset *data = *out;
    for (size_t i = 1; i < count; i++) {
        struct dataset *other;
        if (!origin_dataset(origin, names[i], &other, err))
            return false;
        if (other->row_count != data->row_count)
            return error_set(err, "%s gained trials while it was read; try again", data->title);
        data->pattern = NULL;
        for (size_t m = 0; m < other->metric_count; m++)
            if (!has_metric(data, other->metrics[m].name))
                *ARENA_PUSH(data->arena, data->metrics, data->metric_count) = other->metrics[m];
    }
    return true;
}

bool source_read(const struct invocation *call, const char *operand, const char *metric, struct source *out,
                 struct error *err)
{
    struct origin_request request = {
        .source = operand,
        .db = flag_db(call),
        .metric = flag_value(call, "metric", metric),
        .factors = flag_value(call, "factors", NULL),
        .decimal = flag_value(call, "decimal", NULL),
        .scale = flag_value(call, "scale", NULL),
        .limits = flag_value(call, "limits", NULL),
        .public = flag_given(call, "public"),
    };
    *out = (struct source){.call = call};
    if (!origin_open(&request, call->arena, &out->origin, err))
        return false;
    out->record = origin_record(out->origin);
    if (read_metrics(out->origin, &out->data, err))
        return true;
    source_close(out);
    return false;
}

static bool check_trials(const struct analyses *analyses, struct error *err)
{
    for (size_t p = 0; p < analyses->part_count; p++)
        if (analyses->parts[p].trials)
            return true;
    const struct dataset *data = analyses->data;
    if (!data->row_count)
        return error_input(err, "%s has no trials yet, so there is nothing to analyse", data->title);
    return error_input(err, "no trial of %s has a value of %s, so there is nothing to analyse; %s", data->title,
                       data->pattern ? data->pattern : data->metrics->name,
                       data->stored ? "`perfexp show` lists its failures and metrics" : "is --metric right?");
}

bool source_open(const struct invocation *call, const char *operand, struct source *out, struct error *err)
{
    if (!source_read(call, operand, NULL, out, err))
        return false;
    if (overrides_apply(call, &out->data, err) && analyses_run(out->data, &out->analyses, err))
        return true;
    source_close(out);
    return false;
}

bool source_open_with_trials(const struct invocation *call, struct source *out, struct error *err)
{
    if (!source_open(call, source_operand(call), out, err))
        return false;
    if (check_trials(&out->analyses, err))
        return true;
    source_close(out);
    return false;
}

static bool suits_scale(const struct dataset *data, const struct dataset_metric *metric)
{
    for (size_t r = 0; !data->settings.linear && r < data->row_count; r++)
        if (isfinite(metric->values[r]) && metric->values[r] <= 0)
            return false;
    return true;
}

bool source_analyse_all(const struct source *source, bool secondary, struct analyses *out, struct error *err)
{
    struct dataset *data;
    if (!(secondary ? origin_dataset_of_all(source->origin, &data, err)
                    : origin_dataset(source->origin, "*", &data, err)))
        return false;
    const struct dataset_metric *all = arena_copy(data->arena, data->metrics, data->metric_count * sizeof *all);
    if (!overrides_apply(source->call, &data, err))
        return false;
    size_t kept = 0;
    for (size_t m = 0; m < data->metric_count; m++) {
        /* --better speaks only of the metrics that were asked for. */
        size_t asked = dataset_find_metric(source->data, all[m].name);
        const struct dataset_metric *model = asked == DATASET_NONE ? &all[m] : &source->data->metrics[asked];
        data->metrics[m].lower_is_better = model->lower_is_better;
        data->metrics[m].better_guessed = model->better_guessed;
        data->metrics[m].undirected = asked == DATASET_NONE && model->kind.sort == METRIC_CPU_USE;
        if (suits_scale(data, &data->metrics[m]))
            data->metrics[kept++] = data->metrics[m];
    }
    data->metric_count = kept;
    data->pattern = NULL;
    return analyses_run(data, out, err);
}

void source_close(struct source *source)
{
    origin_close(source->origin);
    source->origin = NULL;
}

const char *source_operand(const struct invocation *call)
{
    return call->operand_count ? call->operands[0] : NULL;
}

bool source_resolve_cell(const struct invocation *call, const char *run, const char **cell, struct error *err)
{
    if (!text_equal(*cell, SELECTION_RECOMMENDED) && !text_equal(*cell, SELECTION_BEST))
        return true;
    struct source source;
    if (!source_open(call, run, &source, err))
        return error_wrap(err, "--cell %s is read from a run", *cell);
    struct writeup writeup = {.arena = call->arena, .analyses = &source.analyses, .record = source.record};
    struct selection selection;
    bool ok = selection_parse(&writeup, *cell, &selection, err);
    if (ok) {
        terminal_note("From %s, the %s cell is %s.", source.data->title, *cell, selection.name);
        *cell = selection.name;
    }
    source_close(&source);
    return ok;
}

const struct flag markdown_format_flags[] = {
    {.name = "format",
     .value = "FORMAT",
     .help = "How to print the result (default: text). markdown suits a comment on a pull request.",
     .choices = CHOICES("text", "json", "markdown")},
    {0},
};

const struct flag strict_flags[] = {
    {.name = "strict", .help = "Also fail the gate where a loss beyond the margin is not ruled out."},
    {0},
};

struct screen source_screen(const struct invocation *call)
{
    return (struct screen){call->arena, stdout, .style = terminal_style(),
                           .markdown = text_equal(flag_value(call, "format", NULL), "markdown")};
}

bool source_print(const struct invocation *call, const struct analyses *analyses, struct error *err)
{
    if (flag_json(call))
        return terminal_json(findings_json(call->arena, analyses), err);
    struct screen screen = source_screen(call);
    findings_print(&screen, analyses);
    return true;
}

bool source_print_run(const struct invocation *call, const char *db, int64_t run, struct error *err)
{
    struct store *store;
    struct origin *origin;
    struct dataset *data;
    struct analyses analyses;
    bool ok = store_open(db, STORE_READ, &store, err) && origin_of_run(store, run, call->arena, &origin, err) &&
              read_metrics(origin, &data, err) && analyses_run(data, &analyses, err) &&
              source_print(call, &analyses, err);
    store_close(store);
    return ok;
}
