#include "experiments/run/extra_trials.h"

#include <math.h>

#include "base/random.h"
#include "experiments/analysis/planning.h"

/* The baseline under two labels, in a random order within each round, and each trial on a boot of its own. */
static void plan_pilot(struct extra_trials *extras, const struct plan *plan, struct arena *arena)
{
    struct cell baseline = {{0}};
    if (!plan_find(plan, &baseline, NULL))
        baseline = plan_cell(plan, 0);
    *ARENA_PUSH(arena, extras->cells, extras->cell_count) = baseline;
    struct random random = {plan->matrix->seed};
    for (size_t round = 1; round <= PILOT_ROUNDS; round++) {
        size_t first = random_below(&random, 2);
        for (size_t i = 0; i < 2; i++)
            *ARENA_PUSH(arena, extras->orders, extras->count) = (struct trial_order){
                .purpose = STORE_PILOT, .round = round, .repeat = first ^ i, .cell = baseline, .boot = true};
    }
}

/* Repeats are interleaved, so that drift does not pass for a difference between two cells. */
static void plan_profiles(struct extra_trials *extras, const struct run_request *request, struct arena *arena)
{
    for (size_t i = 0; i < request->profiled_count; i++)
        *ARENA_PUSH(arena, extras->cells, extras->cell_count) = request->profiled[i];
    for (size_t repeat = 0; repeat == 0 || repeat < request->profile_repeats; repeat++)
        for (size_t i = 0; i < request->profiled_count; i++)
            *ARENA_PUSH(arena, extras->orders, extras->count) =
                (struct trial_order){.purpose = STORE_PROFILE,
                                     .repeat = repeat,
                                     .cell = request->profiled[i],
                                     .profiled = request->profiled_service ? request->profiled_service : "server"};
}

struct extra_trials extra_trials_plan(const struct run_request *request, struct arena *arena)
{
    struct extra_trials extras = {0};
    if (request->pilot)
        plan_pilot(&extras, request->plan, arena);
    else
        plan_profiles(&extras, request, arena);
    return extras;
}

double extra_trials_value(const struct matrix *matrix, const struct store_trial *trial)
{
    double last = NAN, log_sum = 0;
    size_t count = 0;
    for (size_t i = 0; !trial->cause && i < trial->metric_count; i++) {
        if (!recorded_metric_is_main(trial, &trial->metrics[i], matrix->metric))
            continue;
        last = trial->metrics[i].value;
        log_sum += log(last);
        count++;
    }
    return count > 1 ? exp(log_sum / (double)count) : last;
}
