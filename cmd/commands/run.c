#include <string.h>

#include "base/units.h"
#include "cmd/cloud.h"
#include "cmd/cluster.h"
#include "cmd/experiment.h"
#include "cmd/pilot.h"
#include "cmd/running.h"
#include "cmd/source.h"

static const struct flag flags[] = {
    {.name = "label", .value = "LABEL", .help = "A name for the run, which then works wherever its number does."},
    {.name = "fresh", .help = "Start a new run, even if an unfinished one could be resumed."},
    {.name = "retry-failed", .help = "Run the failed trials of the latest run again."},
    {.name = "reuse",
     .value = "RUN",
     .help = "Take over that run's trials of cells whose settings are the same, and measure only some of those again."},
    {.name = "pilot", .help = "Only measure the noise, with an A/A test, and say how many rounds the margin needs."},
    {.name = "profile", .help = "Afterwards, profile the baseline and each rung in extra trials, for flame graphs."},
    {.name = "shard", .value = "I/N", .help = "Take every Nth round, from the Ith, into perfexp-I-of-N.db or --db."},
    {0},
};

static bool read_shard(const struct invocation *call, struct run_request *request, struct error *err)
{
    const char *text = flag_value(call, "shard", ""), *slash = strchr(text, '/');
    int64_t shard, shards;
    if (!slash || !units_parse_integer(arena_copy(call->arena, text, (size_t)(slash - text)), &shard) ||
        !units_parse_integer(slash + 1, &shards) || shard < 1 || shard > shards)
        return error_input(err, "--shard cannot be '%s'; write 2/8 for the second of eight", text);
    request->shard = (size_t)shard;
    request->shards = (size_t)shards;
    if (!flag_given(call, "db"))
        request->db = arena_printf(call->arena, "perfexp-%zu-of-%zu.db", request->shard, request->shards);
    return running_can_shard(request->plan, request->shards, err);
}

static bool refuse_together(const struct invocation *call, struct error *err)
{
    static const char *const pairs[][2] = {
        {"fresh", "retry-failed"}, {"pilot", "retry-failed"}, {"pilot", "shard"},   {"pilot", "profile"},
        {"slurm", "pilot"},        {"slurm", "shard"},        {"slurm", "profile"}, {"slurm", "fresh"},
        {"slurm", "retry-failed"}, {"slurm", "keep"},         {"reuse", "pilot"},   {"reuse", "shard"},
        {"reuse", "slurm"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (flag_given(call, pairs[i][0]) && flag_given(call, pairs[i][1]))
            return error_input(err, "--%s and --%s do not go together; keep one", pairs[i][0], pairs[i][1]);
    return !flag_given(call, "slurm-arg") || flag_given(call, "slurm") ||
           error_input(err, "--slurm-arg needs --slurm N");
}

static bool run(struct invocation *call, struct error *err)
{
    if (!refuse_together(call, err))
        return false;
    if (flag_given(call, "slurm"))
        return cluster_run(call, err);
    const struct plan *plan;
    if (!experiment_load(call, &plan, err))
        return false;
    if (plan->goal && flag_given(call, "retry-failed"))
        return error_input(err,
                           "`design: %s` learns from failed trials, and chooses what to run again itself; raise "
                           "`budget` in place of --retry-failed",
                           plan->design);
    struct matrix_request rows = validate_rows();
    struct run_request request = {
        .plan = plan,
        .label = flag_value(call, "label", NULL),
        .fresh = flag_given(call, "fresh"),
        .retry_failed = flag_given(call, "retry-failed"),
        .reuse = flag_value(call, "reuse", NULL),
        .rows = &rows,
        .pilot = flag_given(call, "pilot"),
        .measure = !flag_given(call, "pilot"),
    };
    if (flag_given(call, "profile"))
        request.profiled = cell_ladder(plan->matrix, call->arena, &request.profiled_count);
    struct run_outcome outcome;
    if ((flag_given(call, "shard") && !read_shard(call, &request, err)) ||
        !running_perform(call, &request, &outcome, err))
        return false;
    bool printed =
        request.pilot ? pilot_print(call, plan, &outcome, err) : source_print_run(call, request.db, outcome.run, err);
    return printed && running_verdict(&outcome, request.measure && !plan->goal, err);
}

const struct command run_command = {
    .name = "run",
    .operands = "MATRIX",
    .least = 1,
    .most = 1,
    .summary = "Run a matrix, or resume it, and print the findings",
    .description =
        "Runs every planned cell once in each round, in a shuffled order, stores each trial, and prints the findings. "
        "However it ends, the hosts are left as they were found.\n\n"
        "After an interruption the same command resumes the run. After a finished run it starts a new one, unless "
        "'rounds' or 'budget' was raised, which extends it. Editing what is measured starts a new run; editing a "
        "comment does not.",
    .flags = {flags, cluster_flags, cloud_flags, experiment_flags, db_flags, format_flags},
    .run = run,
};
