#include "experiments/design/kind.h"

struct space space_new(const struct matrix *matrix, const struct cell *context, struct cell_set *cells)
{
    struct space space = {.matrix = matrix, .context = *context, .cells = cells};
    for (size_t i = 0; i < matrix->factor_count; i++) {
        if (matrix->factors[i].context)
            continue;
        space.changes[space.count++] = i;
        space.all |= FACTOR_BIT(i);
    }
    return space;
}

struct cell space_cell(const struct space *space, uint64_t set)
{
    struct cell cell = space->context;
    for (size_t i = 0; i < space->matrix->factor_count; i++)
        if (set & FACTOR_BIT(i))
            cell.levels[i] = (uint16_t)space->matrix->factors[i].target;
    return cell;
}

bool space_allows(const struct space *space, uint64_t set)
{
    struct cell cell = space_cell(space, set);
    return !matrix_excludes(space->matrix, &cell);
}

void space_add_cell(struct space *space, const struct cell *cell)
{
    if (!space->overflowed && !matrix_excludes(space->matrix, cell))
        space->overflowed = !cell_set_add(space->cells, cell);
}

void space_add(struct space *space, uint64_t set)
{
    struct cell cell = space_cell(space, set);
    space_add_cell(space, &cell);
}

/* The exclusion's one term that a change still at its baseline could break, or NULL if there is not just one. */
static const struct matrix_term *only_way_out(const struct space *space, const struct matrix_exclusion *exclusion,
                                              const struct cell *cell)
{
    const struct matrix_term *way = NULL;
    for (const struct matrix_term *term = exclusion->terms; term < exclusion->terms + exclusion->count; term++) {
        if (!(space->all & FACTOR_BIT(term->factor)) || cell->levels[term->factor] != 0)
            continue;
        if (way)
            return NULL;
        way = term;
    }
    return way;
}

void space_meet_needs(const struct space *space, struct cell *cell)
{
    const struct matrix *matrix = space->matrix;
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < matrix->exclusion_count; i++) {
            const struct matrix_exclusion *exclusion = &matrix->exclusions[i];
            const struct matrix_term *way =
                matrix_exclusion_holds(exclusion, cell) ? only_way_out(space, exclusion, cell) : NULL;
            if (!way)
                continue;
            cell->levels[way->factor] = (uint16_t)(way->negated ? way->level : matrix->factors[way->factor].target);
            moved = true;
        }
    }
}

uint64_t space_with_needs(const struct space *space, uint64_t set)
{
    struct cell cell = space_cell(space, set);
    space_meet_needs(space, &cell);
    for (size_t i = 0; i < space->count; i++)
        if (cell.levels[space->changes[i]])
            set |= FACTOR_BIT(space->changes[i]);
    return set;
}

uint64_t space_all_but(const struct space *space, uint64_t set)
{
    uint64_t rest = 0;
    for (size_t i = 0; i < space->count; i++)
        if (!(space_with_needs(space, FACTOR_BIT(space->changes[i])) & set))
            rest |= FACTOR_BIT(space->changes[i]);
    return rest;
}

size_t space_climb(const struct space *space, const size_t *wish, uint64_t rungs[MATRIX_MOST_FACTORS + 1])
{
    size_t count = 1;
    rungs[0] = 0;
    for (size_t i = 0; i < space->count;) {
        uint64_t next = rungs[count - 1] | FACTOR_BIT(wish[i]);
        bool step = next != rungs[count - 1] && space_allows(space, next);
        if (step)
            rungs[count++] = next;
        i = step ? 0 : i + 1;
    }
    return count;
}
