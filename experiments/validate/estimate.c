#include "experiments/validate/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/units.h"
#include "experiments/design/coverage.h"
#include "experiments/load/load.h"
#include "experiments/roles/boots.h"
#include "remote/testbeds/testbed.h"

enum {
    MAX_RESOLVED = 4096
};

static const struct node *resolve_group(const struct plan *plan, const struct round_order *groups, size_t group,
                                        struct arena *arena)
{
    struct cell cell = plan_cell(plan, groups->cells[groups->group_starts[group]]);
    return matrix_resolve(plan->matrix, &cell, arena);
}

static const char *describe_load_time(const void *context, const struct node *settings, struct arena *arena)
{
    (void)context;
    return arena_text(arena, units_exact(load_planned_s(settings)).text);
}

/* Where the cells differ in too many ways, it is scaled up from a sample of them. */
static double round_load_s(const struct plan *plan)
{
    struct arena arena = {0};
    struct round_order groups =
        plan_groups(plan, plan_factors_changing(plan->matrix, describe_load_time, NULL), &arena);
    bool sampled = groups.group_count > MAX_RESOLVED;
    struct random random = {0};
    double seconds = 0, cells = 0;
    for (size_t i = 0; i < (sampled ? MAX_RESOLVED : groups.group_count); i++) {
        struct arena scratch = {0};
        size_t group = sampled ? random_below(&random, groups.group_count) : i;
        double each = load_planned_s(resolve_group(plan, &groups, group, &scratch));
        double count = (double)(groups.group_starts[group + 1] - groups.group_starts[group]);
        seconds += each < 0 ? NAN : each * count;
        cells += count;
        arena_release(&scratch);
    }
    arena_release(&arena);
    return seconds / cells * (double)plan->cell_count;
}

static const char *describe_build(const void *role_name, const struct node *settings, struct arena *arena)
{
    struct roles roles = roles_of(settings, 1, arena);
    const struct role *role = roles_find(&roles, role_name);
    return role ? build_plan_key(arena, role) : NULL;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void count_builds(const struct plan *plan, const char *role, struct estimate *estimate)
{
    struct arena arena = {0};
    struct round_order groups = plan_groups(plan, plan_factors_changing(plan->matrix, describe_build, role), &arena);
    if (groups.group_count > MAX_RESOLVED) {
        estimate->builds += groups.group_count;
        estimate->builds_at_most = true;
        groups.group_count = 0;
    }
    const char **keys = ARENA_NEW(&arena, const char *, groups.group_count);
    size_t count = 0;
    for (size_t group = 0; group < groups.group_count; group++) {
        struct arena scratch = {0};
        const struct node *settings = resolve_group(plan, &groups, group, &scratch);
        const char *key = describe_build(role, settings, &scratch);
        struct roles roles = roles_of(settings, 1, &scratch);
        if (key) /* its count of layouts comes first */
            keys[count++] = arena_printf(&arena, "%zu %s", build_layouts(roles_find(&roles, role)), key);
        arena_release(&scratch);
    }
    qsort(keys, count, sizeof *keys, by_text);
    for (size_t i = 0; i < count; i++)
        estimate->builds += i == 0 || strcmp(keys[i - 1], keys[i]) != 0 ? strtoul(keys[i], NULL, 10) : 0;
    arena_release(&arena);
}

static size_t boots_in_round(const struct plan *plan)
{
    if (!boots_needed(plan->matrix, NULL, NULL))
        return 0;
    struct arena arena = {0};
    size_t boots = plan_groups(plan, plan->reboot_factors, &arena).group_count;
    arena_release(&arena);
    return boots;
}

uint64_t estimate_build_factors(const struct plan *plan)
{
    uint64_t factors = plan_factors_changing(plan->matrix, describe_build, "server") |
                       plan_factors_changing(plan->matrix, describe_build, "client");
    for (size_t i = 0; i < node_count(plan->services); i++)
        factors |= plan_factors_changing(plan->matrix, describe_build, plan->services->items[i]->key);
    return factors;
}

static size_t chosen_boots(const struct plan *plan, size_t trials, size_t testbeds)
{
    if (!boots_needed(plan->matrix, NULL, NULL))
        return 0;
    struct arena arena = {0};
    const struct dataset *data = plan_dataset(plan->matrix, &arena);
    size_t boots =
        plan->reboot_factors ? choice_costly_batches(plan->goal, data, plan->reboot_factors, trials) : testbeds;
    arena_release(&arena);
    return boots + testbeds;
}

double estimate_chosen_s(const struct plan *plan, size_t trials)
{
    size_t testbeds = testbed_total(plan->matrix->testbeds, plan->matrix->testbed_count);
    return (round_load_s(plan) / (double)plan->cell_count * (double)trials +
            (double)chosen_boots(plan, trials, testbeds) * ESTIMATE_BOOT_S) /
           (double)testbeds;
}

/* ESTIMATE has the builds of the plan's sample. */
static struct estimate estimate_chosen(const struct plan *plan, struct estimate estimate)
{
    struct matrix_budget budget = plan->matrix->budget;
    estimate.trials = budget.trials;
    for (size_t step = MATRIX_MAX_CELLS; budget.seconds > 0 && step; step /= 2)
        estimate.trials += estimate_chosen_s(plan, estimate.trials + step) <= budget.seconds ? step : 0;
    estimate.seconds = budget.trials ? estimate_chosen_s(plan, budget.trials) : budget.seconds;
    estimate.boots = chosen_boots(plan, estimate.trials, estimate.testbeds);
    double variants = 1;
    for (size_t f = 0; f < plan->matrix->factor_count; f++)
        variants *= plan->build_factors & FACTOR_BIT(f) ? (double)plan->matrix->factors[f].level_count : 1;
    if (variants > 1)
        estimate.builds = (size_t)fmin(fmax(variants, (double)estimate.builds),
                                       estimate.trials ? (double)estimate.trials : MATRIX_MAX_CELLS);
    estimate.builds_at_most = variants > 1;
    return estimate;
}

struct estimate estimate_plan(const struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    struct estimate estimate = {.trials = plan->cell_count * matrix->rounds,
                                .testbeds = testbed_total(matrix->testbeds, matrix->testbed_count)};
    for (size_t i = 0; i < node_count(plan->services); i++)
        count_builds(plan, plan->services->items[i]->key, &estimate);
    count_builds(plan, "server", &estimate);
    count_builds(plan, "client", &estimate);
    if (plan->goal)
        return estimate_chosen(plan, estimate);

    size_t boots = boots_in_round(plan), used = estimate.testbeds < matrix->rounds ? estimate.testbeds : matrix->rounds;
    double load_s = round_load_s(plan), most_rounds = ceil((double)matrix->rounds / (double)used);
    estimate.boots = boots ? boots * matrix->rounds + used : 0;
    estimate.seconds = most_rounds * (load_s + (double)boots * ESTIMATE_BOOT_S) + (boots ? ESTIMATE_BOOT_S : 0);
    return estimate;
}
