#include "cmd/running.h"

#include <inttypes.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "cmd/cloud.h"
#include "cmd/progress.h"
#include "cmd/terminal.h"
#include "experiments/load/load.h"
#include "remote/testbeds/testbed.h"

bool running_perform(const struct invocation *call, struct run_request *request, struct run_outcome *outcome,
                     struct error *err)
{
    const struct matrix *matrix = request->plan->matrix;
    struct cell first = plan_cell(request->plan, 0);
    double testbeds = request->measure ? (double)testbed_total(matrix->testbeds, matrix->testbed_count) : 1;
    struct progress progress = {.planned_s = load_planned_s(matrix_resolve(matrix, &first, call->arena)) / testbeds};
    request->listener = progress_listener(&progress);
    request->command = command_line(call);
    if (!request->db)
        request->db = flag_db(call);
    if (!cloud_begin(call, request->plan, request->measure ? BILL_ROUNDS : BILL_FIRST, err))
        return false;
    interrupt_catch();
    bool ok = run_experiment(request, call->arena, outcome, err);
    progress_end(&progress);
    if (!ok && outcome->run && (request->measure || request->chooser) && !outcome->finished && err->kind != ERROR_INPUT)
        terminal_note("Run %" PRId64 " is unfinished. The same command resumes it%s%s.", outcome->run,
                      request->fresh ? ", without --fresh" : "",
                      outcome->failed && request->measure && !request->plan->goal
                          ? "; add --retry-failed to run its failed trials again"
                          : "");
    else if (!ok && outcome->finished)
        terminal_note("All trials of run %" PRId64 " are stored, and 'perfexp analyze %" PRId64
                      "' prints the findings.",
                      outcome->run, outcome->run);
    return cloud_end(call, ok, err);
}

bool running_verdict(const struct run_outcome *outcome, bool can_retry, struct error *err)
{
    return outcome->failed == 0 ||
           error_set(err, "%zu trial%s failed; 'perfexp show %" PRId64 "' has the causes and logs%s", outcome->failed,
                     text_plural(outcome->failed), outcome->run, can_retry ? ", and --retry-failed tries again" : "");
}

bool running_can_shard(const struct plan *plan, size_t shards, struct error *err)
{
    const struct matrix *matrix = plan->matrix;
    if (plan->goal)
        return error_input(
            err,
            "a shard cannot see the other shards' trials, which `design: %s` needs; give one run several test beds",
            plan->design);
    if (matrix->auto_rounds)
        return error_input(err,
                           "a shard cannot see the other shards' trials, which 'rounds: auto' needs; set a number");
    if (shards > matrix->rounds)
        return error_input(err, "%zu shards cannot share %zu rounds; use fewer shards or more rounds", shards,
                           matrix->rounds);
    return true;
}

bool running_parse_cell(const struct matrix *matrix, const char *text, struct cell *cell, struct error *err)
{
    if (!cell_parse(matrix, text, cell, err))
        return false;
    const struct matrix_exclusion *exclusion = matrix_excludes(matrix, cell);
    return !exclusion || error_input(err, "the cell '%s' is ruled out at %s:%d; choose another", text,
                                     exclusion->place.file, exclusion->place.line);
}
