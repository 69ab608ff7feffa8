#include "base/text.h"
#include "cmd/overrides.h"
#include "cmd/source.h"
#include "cmd/terminal.h"
#include "experiments/report/findings/json.h"

/* What asks a second source for the same metrics. */
static const char *metrics_of(const struct dataset *data)
{
    if (data->pattern)
        return data->pattern;
    const char **names = ARENA_NEW(data->arena, const char *, data->metric_count);
    for (size_t m = 0; m < data->metric_count; m++)
        names[m] = data->metrics[m].name;
    return text_join(data->arena, names, data->metric_count, ",");
}

static bool read_data(const struct invocation *call, const char *operand, const char *metric, struct dataset **data,
                      struct error *err)
{
    struct source source;
    if (!source_read(call, operand, metric, &source, err))
        return false;
    *data = source.data;
    source_close(&source);
    return true;
}

static bool print_comparison(const struct invocation *call, const struct comparison *comparison, struct error *err)
{
    if (flag_json(call))
        return terminal_json(comparison_json(call->arena, comparison), err);
    struct screen screen = source_screen(call->arena);
    comparison_print(&screen, comparison);
    return true;
}

static bool compare(struct invocation *call, struct error *err)
{
    struct dataset *before, *after;
    struct comparison comparison;
    if (!read_data(call, call->operands[0], NULL, &before, err) || !overrides_apply(call, &before, err) ||
        !read_data(call, call->operands[1], metrics_of(before), &after, err) ||
        !overrides_select_factors(call, &after, err) || !comparison_run(before, after, &comparison, err) ||
        !print_comparison(call, &comparison, err))
        return false;
    if (comparison.regressions)
        return error_as(err, ERROR_GATE, "gate failed: %s regressed against %s", after->title, before->title);
    return true;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "SOURCE SOURCE",
    .least = 2,
    .most = 2,
    .summary = "Say what changed between two runs; a gate for CI",
    .description =
        "Compares the second source with the first: the baseline cell, the cell with every change on, and "
        "the mean of the cells that both have. A value has regressed if it is surely worse and by more than "
        "the margin, or if a cell that worked now always fails. The first source gives the metric and the "
        "settings.\n\n"
        "The exit status is 3 on a regression, 0 without one, and 2 if nothing can be compared.\n\n" SOURCE_HELP,
    .flags = {source_flags, db_flags, format_flags},
    .run = compare,
};
