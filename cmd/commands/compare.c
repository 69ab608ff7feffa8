#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "cmd/overrides.h"
#include "cmd/source.h"
#include "cmd/terminal.h"
#include "experiments/dataset/origin.h"
#include "experiments/report/findings/gate.h"
#include "experiments/report/findings/json.h"
#include "store/store.h"

enum {
    FUTILE_TRIALS = 10 /* after which a run in which nothing works gives up */
};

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

struct side {
    const char *operand;
    struct dataset *data;
    int64_t run;     /* 0 for a file */
    const char *uid; /* of that run */
};

static bool read_side(const struct invocation *call, struct side *side, const char *metric, struct error *err)
{
    struct source source;
    if (!source_read(call, side->operand, metric, &source, err))
        return false;
    *side = (struct side){side->operand, source.data, source.record->run, source.record->uid};
    source_close(&source);
    return true;
}

/* Opens the store of a side that is a run, and lists the runs of its name there. */
struct namesakes {
    struct store *store;
    struct store_run run;
    int64_t *ids;
    size_t count;
};

static bool open_namesakes(const struct invocation *call, const struct side *side, struct namesakes *out,
                           struct error *err)
{
    int64_t found;
    *out = (struct namesakes){0};
    return !side->run || (origin_find_run(side->operand, flag_db(call), &out->store, &found, err) &&
                          store_get_run(out->store, side->run, call->arena, &out->run, err) &&
                          store_list_named(out->store, out->run.name, call->arena, &out->ids, &out->count, err));
}

/* One that cannot be read as BEFORE was, for want of the metric perhaps, is no part of its history. */
static bool read_past(const struct invocation *call, const struct side sides[2], struct comparison_request *request,
                      struct error *err)
{
    struct namesakes all;
    const struct dataset **past = ARENA_NEW(call->arena, const struct dataset *, COMPARISON_MAX_PAST);
    size_t first = COMPARISON_MAX_PAST;
    bool ok = open_namesakes(call, sides, &all, err);
    for (size_t i = all.count; ok && i-- > 0 && first > 0;) {
        struct store_run run;
        if (all.ids[i] >= sides->run || !(ok = store_get_run(all.store, all.ids[i], call->arena, &run, err)) ||
            !run.finished || text_equal(run.uid, sides[1].uid))
            continue;
        struct side side = {.operand = arena_printf(call->arena, "%s:%" PRId64, store_path(all.store), run.id)};
        struct error unusable;
        if (read_side(call, &side, metrics_of(sides->data), &unusable) &&
            overrides_select_factors(call, &side.data, &unusable))
            past[--first] = side.data;
    }
    store_close(all.store);
    request->past = past + first;
    request->past_count = COMPARISON_MAX_PAST - first;
    return ok;
}

/* A run of the first release does not say how it ended, but its trials may. */
static bool find_failure(struct store *store, struct store_run *run, struct arena *arena, struct error *err)
{
    struct store_totals totals;
    struct store_failure *failures;
    size_t count;
    if (!store_get_totals(store, run->id, &totals, err) ||
        !store_get_failures(store, run->id, 1, arena, &failures, &count, err))
        return false;
    if (!run->failure && count && totals.failed == totals.trials &&
        totals.trials >= (run->planned_cells ? MIN(run->planned_cells, FUTILE_TRIALS) : FUTILE_TRIALS))
        run->failure = failures->cause;
    return true;
}

/* A matrix's name stands for its latest finished run, which must not hide a later one that broke. */
static bool look_at_later_runs(const struct invocation *call, const struct side *after, const char **failed_run,
                               struct error *err)
{
    struct namesakes all;
    bool ok = open_namesakes(call, after, &all, err);
    bool by_name = ok && after->run &&
                   (text_equal(after->operand, all.run.name) ||
                    text_ends(after->operand, arena_printf(call->arena, ":%s", all.run.name)));
    for (size_t i = 0; ok && by_name && i < all.count; i++) {
        struct store_run run;
        if (all.ids[i] <= after->run || !(ok = store_get_run(all.store, all.ids[i], call->arena, &run, err)) ||
            run.finished)
            continue;
        bool running = store_is_claimed(all.store, &run);
        ok = running || find_failure(all.store, &run, call->arena, err);
        if (ok && run.failure && !running)
            *failed_run = arena_printf(call->arena,
                                       "run %" PRId64 " of %s is newer, and ended in failure; `perfexp show %" PRId64
                                       "` has the cause",
                                       run.id, run.name, run.id);
        else if (ok)
            terminal_warn("run %" PRId64 " of %s is newer, but %s, so it is not compared", run.id, run.name,
                          running ? "is still running" : "was interrupted");
    }
    store_close(all.store);
    return ok;
}

static bool print_comparison(const struct invocation *call, const struct comparison *comparison, struct error *err)
{
    if (flag_json(call))
        return terminal_json(comparison_json(call->arena, comparison), err);
    struct screen screen = source_screen(call);
    comparison_print(&screen, comparison);
    return true;
}

static bool compare(struct invocation *call, struct error *err)
{
    struct side sides[] = {{.operand = call->operands[0]}, {.operand = call->operands[1]}};
    if (!read_side(call, &sides[0], NULL, err) || !overrides_apply(call, &sides[0].data, err) ||
        !read_side(call, &sides[1], metrics_of(sides[0].data), err) ||
        !overrides_select_factors(call, &sides[1].data, err))
        return false;
    struct comparison_request request = {sides[0].data, .after = sides[1].data};
    struct comparison comparison;
    const char *failed_run = NULL;
    if (!read_past(call, sides, &request, err) || !look_at_later_runs(call, &sides[1], &failed_run, err))
        return false;
    if (!comparison_run(&request, &comparison, err))
        return failed_run ? error_as(err, ERROR_GATE, "gate failed: %s", failed_run) : false;
    comparison.strict = flag_given(call, "strict");
    comparison.failed_run = failed_run;
    return print_comparison(call, &comparison, err) &&
           gate_conclude(gate_words_of_comparison(call->arena, &comparison), err);
}

const struct command compare_command = {
    .name = "compare",
    .operands = "SOURCE SOURCE",
    .least = 2,
    .most = 2,
    .summary = "Say what changed between two runs; a gate for CI",
    .description =
        "Compares the second source with the first: the baseline cell, the cell with every change on, and "
        "the mean of the cells that both have. The gate fails if one of those, or any one cell, is surely worse and by "
        "more than "
        "the margin; if trials fail that did not; or if a later run of the second source's name ended in failure. With "
        "five "
        "or more runs of the first source's name, it judges against their spread. The first source gives the metric "
        "and the "
        "settings.\n\n"
        "The exit status is 3 on a regression, 0 without one, and 2 if nothing can be compared.\n\n" SOURCE_HELP,
    .flags = {source_flags, strict_flags, db_flags, markdown_format_flags},
    .run = compare,
};
