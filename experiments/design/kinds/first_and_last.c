#include "experiments/design/kind.h"

static void add_first_and_last(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    (void)argument, (void)problems;
    space_add(space, 0);
    space_add(space, space->all);
    for (size_t i = 0; i < space->count; i++) {
        uint64_t change = FACTOR_BIT(space->changes[i]);
        uint64_t before[] = {space_with_needs(space, change) & ~change, space_all_but(space, change)};
        for (size_t end = 0; end < COUNT_OF(before); end++) {
            space_add(space, before[end]);
            space_add(space, before[end] | change);
        }
    }
}

const struct design_kind first_and_last_design = {
    .name = "first-and-last",
    .help = "Each change made first, and made last.",
    .alone = true,
    .add = add_first_and_last,
};
