#include "experiments/design/kind.h"

static void add_first_and_last(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    (void)argument, (void)problems;
    space_add(space, 0);
    space_add(space, space->all);
    for (size_t i = 0; i < space->count; i++) {
        uint64_t before = space_before_last(space, space->changes[i]);
        space_add_first(space, space->changes[i]);
        space_add(space, before);
        space_add(space, before | FACTOR_BIT(space->changes[i]));
    }
}

const struct design_kind first_and_last_design = {
    .name = "first-and-last",
    .help = "Each change made first, and made last.",
    .alone = true,
    .add = add_first_and_last,
};
