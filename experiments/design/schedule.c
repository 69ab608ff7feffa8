/* The order of a round. A resumed run must find it as it was, so the draws here can never change. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "experiments/design/design.h"

struct round_order plan_round(const struct plan *plan, size_t round, struct arena *arena)
{
    /* Mixed twice, so that seed 1's second round has nothing to do with seed 2's first. */
    struct random random = {plan->matrix->seed};
    random.state = random_next(&random) + round;
    random.state = random_next(&random);

    struct arena scratch = {0};
    struct round_order groups = plan_groups(plan, plan->reboot_factors, &scratch);
    size_t *turns = ARENA_NEW(&scratch, size_t, groups.group_count);
    for (size_t i = 0; i < groups.group_count; i++)
        turns[i] = i;
    random_shuffle(&random, turns, groups.group_count);

    struct round_order order = {
        .cells = ARENA_NEW(arena, size_t, plan->cell_count),
        .group_starts = ARENA_NEW(arena, size_t, groups.group_count + 1),
        .group_count = groups.group_count,
    };
    for (size_t i = 0; i < groups.group_count; i++) {
        size_t start = groups.group_starts[turns[i]], count = groups.group_starts[turns[i] + 1] - start;
        size_t *cells = memcpy(order.cells + order.group_starts[i], groups.cells + start, count * sizeof *cells);
        random_shuffle(&random, cells, count);
        order.group_starts[i + 1] = order.group_starts[i] + count;
    }
    arena_release(&scratch);
    return order;
}
