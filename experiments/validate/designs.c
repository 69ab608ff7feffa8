#include "experiments/validate/designs.h"

#include "base/text.h"

static struct design_option option_of(const struct plan *plan)
{
    struct design_option option = {.plan = plan, .estimate = estimate_plan(plan)};
    option.worked_out = !plan->goal && plan_coverage(plan, &option.coverage);
    return option;
}

/* With many factors these two cost thousands of cells, for pairs that `adaptive` finds with far fewer. */
static bool worth_showing(const char *design, const struct designs *designs)
{
    bool for_pairs = text_equal(design, "fraction") || text_equal(design, "permutations");
    return !text_equal(design, designs->items[0].plan->design) &&
           (!for_pairs || designs->factor_count <= ANALYSIS_MAX_FACTORS);
}

struct designs designs_gather(const struct plan *chosen, struct arena *arena)
{
    const struct matrix *matrix = chosen->matrix;
    struct designs designs = {.factor_count = plan_size_of(matrix).factors};
    *ARENA_PUSH(arena, designs.items, designs.count) = option_of(chosen);
    for (const char *const *name = design_names(); designs.factor_count > 1 && *name; name++) {
        if (!worth_showing(*name, &designs))
            continue;
        /* One that is past the limit, or that would be refused for a conflict, is no option. */
        struct problems problems = {.arena = arena};
        struct plan *plan = plan_make(matrix, &(struct node){.text = *name}, &problems);
        if (plan)
            plan_check_conflicts(plan, &problems);
        if (!plan || problems.count > 0 || plan->goal)
            continue;
        plan->reboot_factors = chosen->reboot_factors;
        plan->services = chosen->services;
        *ARENA_PUSH(arena, designs.items, designs.count) = option_of(plan);
    }
    return designs;
}
