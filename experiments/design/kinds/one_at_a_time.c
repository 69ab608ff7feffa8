#include "experiments/design/kind.h"

static void add_one_at_a_time(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    (void)argument, (void)problems;
    space_add(space, 0);
    for (size_t i = 0; i < space->count; i++) {
        size_t factor = space->changes[i];
        for (size_t level = 1; level < space->matrix->factors[factor].level_count; level++) {
            struct cell cell = space->context;
            cell.levels[factor] = (uint16_t)level;
            space_meet_needs(space, &cell);
            space_add_cell(space, &cell);
            cell.levels[factor] = 0;
            if (space->matrix->exclusion_count > 0) /* what it requires, to measure it from */
                space_add_cell(space, &cell);
        }
    }
}

const struct design_kind one_at_a_time_design = {
    .name = "one-at-a-time",
    .help = "The baseline, and each level on its own.",
    .alone = true,
    .add = add_one_at_a_time,
};
