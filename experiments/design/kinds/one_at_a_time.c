#include "experiments/design/kind.h"

/* Each level becomes its factor's target in turn, and the levels that the factor requires become the others'. */
static void add_level(struct space *space, size_t factor, size_t level)
{
    const struct matrix *matrix = space->matrix;
    struct cell targets = space->targets;
    for (size_t i = 0; i < matrix->exclusion_count; i++) {
        const struct factor_term *terms = matrix->exclusions[i].terms;
        if (terms[0].negated && terms[0].factor == factor && terms[1].level != 0)
            targets.levels[terms[1].factor] = (uint16_t)terms[1].level;
    }
    targets.levels[factor] = (uint16_t)level;
    struct arena arena = {0};
    struct space aimed = space_new(matrix, &space->context, &targets, space->cells, &arena);
    space_add_first(&aimed, factor);
    space->overflowed = aimed.overflowed;
    arena_release(&arena);
}

static void add_one_at_a_time(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    (void)argument, (void)problems;
    space_add(space, 0);
    for (size_t i = 0; i < space->count; i++)
        for (size_t level = 1; level < space->matrix->factors[space->changes[i]].level_count && !space->overflowed;
             level++)
            add_level(space, space->changes[i], level);
}

const struct design_kind one_at_a_time_design = {
    .name = "one-at-a-time",
    .help = "The baseline, and each level on its own.",
    .alone = true,
    .add = add_one_at_a_time,
};
