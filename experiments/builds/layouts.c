#include "experiments/builds/layouts.h"

#include "base/text.h"

/* Of two counts, where 0 is none. */
static size_t fewer(size_t a, size_t b)
{
    return !a || (b && b < a) ? b : a;
}

/* The fewest layouts among the builds in which two cells differ. One of perfexp's own programs against another tool is
 * no comparison of builds. */
static size_t layouts_between(struct arena *arena, const struct roles *before, const struct roles *after)
{
    size_t layouts = 0;
    for (const struct role *role = after->items; role < after->items + after->count; role++) {
        const struct role *old = roles_find(before, role->name);
        if (old && !text_equal(build_plan_key(arena, old), build_plan_key(arena, role)) &&
            ((build_layouts(old) && build_layouts(role)) || role_builds_other_software(old) ||
             role_builds_other_software(role)))
            layouts = fewer(layouts, fewer(build_layouts(old), build_layouts(role)));
    }
    return layouts;
}

static size_t fewest_rotated(const struct roles *roles)
{
    size_t fewest = 0;
    for (const struct role *role = roles->items; role < roles->items + roles->count; role++)
        fewest = build_layouts(role) > 1 ? fewer(fewest, build_layouts(role)) : fewest;
    return fewest;
}

size_t layouts_survey(const struct matrix *matrix, struct factor *factors)
{
    struct arena arena = {0};
    struct roles baseline = roles_of(matrix_resolve(matrix, &(struct cell){0}, &arena), 1, &arena);
    size_t fewest = fewest_rotated(&baseline);
    uint64_t candidates = roles_factors(matrix, ROLE_PROGRAM);
    for (size_t f = 0; f < matrix->factor_count; f++) {
        for (size_t level = 1; candidates & FACTOR_BIT(f) && level < matrix->factors[f].level_count; level++) {
            struct arena scratch = {0};
            struct cell cell = {0};
            cell.levels[f] = (uint16_t)level;
            struct roles roles = roles_of(matrix_resolve(matrix, &cell, &scratch), 1, &scratch);
            factors[f].layouts = fewer(factors[f].layouts, layouts_between(&scratch, &baseline, &roles));
            fewest = fewer(fewest, fewest_rotated(&roles));
            arena_release(&scratch);
        }
    }
    arena_release(&arena);
    return fewest;
}
