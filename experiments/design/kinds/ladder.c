#include "experiments/design/kind.h"

static void add_given_order(struct space *space, const struct design_argument *order, struct problems *problems)
{
    uint64_t set = 0;
    space_add(space, set);
    for (size_t i = 0; i < order->count; i++) {
        uint64_t next = set | FACTOR_BIT(order->factors[i]);
        if (space_with_needs(space, next) != next) {
            problems_add(problems, order->place, "this ladder takes '%s' before what it requires; move it later",
                         space->matrix->factors[order->factors[i]].name);
            return;
        }
        set = next;
        space_add(space, set);
    }
}

static void add_ladder(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    if (argument->count > 0 || argument->incomplete) {
        add_given_order(space, argument, problems);
        return;
    }
    uint64_t rungs[MATRIX_MAX_FACTORS + 1];
    for (size_t i = space_climb(space, space->changes, rungs); i-- > 0;)
        space_add(space, rungs[i]);
}

struct cell *cell_ladder(const struct matrix *matrix, struct arena *arena, size_t *count)
{
    const struct cell targets = cell_all_on(matrix);
    struct space space = space_new(matrix, &(struct cell){0}, &targets, NULL, arena);
    uint64_t rungs[MATRIX_MAX_FACTORS + 1];
    *count = space_climb(&space, space.changes, rungs);
    struct cell *cells = ARENA_NEW(arena, struct cell, *count);
    for (size_t i = 0; i < *count; i++)
        cells[i] = space_cell(&space, rungs[i]);
    return cells;
}

const struct design_kind ladder_design = {
    .name = "ladder",
    .help = "One more change on each rung, in the declared order or the one given.",
    .alone = true,
    .argument = {.type = SCHEMA_LIST, .each = &(const struct schema){.type = SCHEMA_TEXT}},
    .add = add_ladder,
};
