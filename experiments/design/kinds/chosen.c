/* The designs that choose their cells as the results come in (choice/). Their plan is only a sample of what they may
 * run, for the checks: every level, and cells at random. */
#include "experiments/analysis/allowed.h"
#include "experiments/design/coverage.h"
#include "experiments/design/kind.h"

enum {
    RANDOM_CELLS = 64
};

static void add_sample(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    one_at_a_time_design.add(space, argument, problems);
    space_add(space, space->all);
    struct arena arena = {0};
    const struct dataset *data = plan_dataset(space->matrix, &arena);
    struct allowed allowed = allowed_of(data, NULL, 0);
    struct random random = {0};
    for (size_t i = 0; i < RANDOM_CELLS && !space->overflowed; i++) {
        struct cell cell = space->context;
        for (size_t c = 0; c < space->count; c++)
            cell.levels[space->changes[c]] =
                (uint16_t)random_below(&random, data->factors[space->changes[c]].level_count);
        if (allowed_repair(&allowed, cell.levels, ~space->all, &random))
            space->overflowed = !cell_set_add(space->cells, &cell);
    }
    arena_release(&arena);
}

const struct design_kind adaptive_design = {
    .name = "adaptive",
    .help = "The cells that do most to settle the open verdicts, within `budget`.",
    .alone = true,
    .add = add_sample,
    .goal = CHOICE_ADAPTIVE,
};

const struct design_kind search_design = {
    .name = "search",
    .help = "The cells that do most to find the best one, within `budget`.",
    .alone = true,
    .add = add_sample,
    .goal = CHOICE_SEARCH,
};
