#include "experiments/run/bisect.h"

#include <inttypes.h>

#include "cmd/cloud.h"
#include "cmd/experiment.h"
#include "cmd/running.h"
#include "cmd/source.h"
#include "cmd/terminal.h"
#include "experiments/report/findings/bisected.h"

static const struct flag flags[] = {
    {.name = "good", .value = "REF", .help = "The older commit, with the metric as it was."},
    {.name = "bad", .value = "REF", .help = "The newer commit, where the metric has moved."},
    {.name = "budget",
     .value = "AMOUNT",
     .help = "The most to spend: a count of trials, or a time such as 8h (default: the matrix's `budget`)."},
    {.name = "fresh", .help = "Begin again, though an unfinished search could be resumed."},
    {0},
};

static bool print(const struct invocation *call, const struct bisect *bisect, int64_t run, struct error *err)
{
    struct store_source *commits = ARENA_NEW(call->arena, struct store_source, bisect->commit_count);
    for (size_t i = 0; i < bisect->commit_count; i++)
        commits[i] = (struct store_source){.id = bisect->commits[i].id, .subject = bisect->commits[i].subject};
    struct bisected bisected = {&bisect->result, commits, bisect->commit_count,
                                bisect->trials,  run,     bisect->out_of_budget};
    if (flag_json(call))
        return terminal_json(bisected_json(call->arena, &bisected), err);
    struct screen screen = source_screen(call);
    bisected_print(&screen, &bisected);
    return true;
}

static bool run(struct invocation *call, struct error *err)
{
    const char *good = flag_value(call, "good", NULL), *bad = flag_value(call, "bad", NULL),
               *budget = flag_value(call, "budget", NULL);
    if (!good || !bad)
        return error_input(err, "say between which commits to search, as in --good v1.0 --bad main");
    const char *own_sets[] = {budget ? arena_printf(call->arena, "budget=%s", budget) : NULL, NULL};
    const struct plan *own, *with_commits;
    struct bisect bisect;
    if (!experiment_load_with(call, own_sets, NULL, &own, err) ||
        !bisect_open(&bisect, own, good, bad, call->arena, err) ||
        !experiment_load_with(call, bisect_sets(&bisect), bisect.factor, &with_commits, err))
        return false;
    struct run_chooser chooser = bisect_chooser(&bisect);
    struct run_request request = {.plan = with_commits, .fresh = flag_given(call, "fresh"), .chooser = &chooser};
    struct run_outcome outcome;
    if (!running_perform(call, &request, &outcome, err))
        return false;
    if (bisect.result.state == BISECTION_END_FAILS)
        return error_set(err,
                         "no cell works at both '%s' and '%s'; `perfexp show %" PRId64
                         "` has the causes; choose commits that build and run",
                         good, bad, outcome.run);
    return print(call, &bisect, outcome.run, err);
}

const struct command bisect_command = {
    .name = "bisect",
    .operands = "MATRIX",
    .least = 1,
    .most = 1,
    .summary = "Find the commit that moved the metric, and under which settings",
    .description =
        "Measures --good against --bad in every cell of the matrix, and then searches the commits of `build.source` "
        "between them in the cells that show the difference. Commits are measured against each other in the same "
        "rounds. It steps over those that do not build, and gives a range where it cannot tell.\n\n"
        "The trials are stored as a run called NAME-bisect. After an interruption, or with a larger budget, the same "
        "command goes on.",
    .flags = {flags, cloud_flags, experiment_flags, db_flags, markdown_format_flags},
    .run = run,
};
