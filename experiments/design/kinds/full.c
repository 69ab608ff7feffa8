#include "experiments/design/kind.h"

static bool add_cell(const struct cell *cell, void *cells)
{
    return cell_set_add(cells, cell);
}

static void add_full(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    (void)argument, (void)problems;
    if (!combinations_visit(space->matrix, space->all, ~space->all, &space->context, add_cell, space->cells))
        space->overflowed = true;
}

const struct design_kind full_design = {
    .name = "full",
    .help = "Every combination of levels.",
    .alone = true,
    .add = add_full,
};
