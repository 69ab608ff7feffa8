/* Every allowed combination of levels, without a visit to those that a constraint has already ruled out. */
#include "experiments/design/kind.h"

enum {
    /* Constraints can leave few of very many combinations, and hide them well. Past this, the search gives up. */
    MAX_STEPS = 20 * MATRIX_MAX_CELLS
};

struct search {
    const struct matrix *matrix;
    size_t factors[MATRIX_MAX_FACTORS], count;
    /* Each constraint is tested as soon as the last of its factors has a level. */
    const struct matrix_exclusion **due[MATRIX_MAX_FACTORS];
    size_t due_count[MATRIX_MAX_FACTORS];
    size_t steps_left;
    struct cell cell;
    bool (*visit)(const struct cell *cell, void *context);
    void *context;
};

static bool descend(struct search *search, size_t depth)
{
    if (depth == search->count)
        return search->visit(&search->cell, search->context);
    size_t factor = search->factors[depth], due = search->due_count[factor];
    for (size_t level = 0; level < search->matrix->factors[factor].level_count; level++) {
        if (search->steps_left <= due)
            return false;
        search->steps_left -= due + 1;
        search->cell.levels[factor] = (uint16_t)level;
        size_t i = 0;
        while (i < due && !matrix_exclusion_holds(search->due[factor][i], &search->cell))
            i++;
        if (i == due && !descend(search, depth + 1))
            return false;
    }
    return true;
}

bool combinations_visit(const struct matrix *matrix, uint64_t factors, uint64_t fixed, const struct cell *start,
                        bool (*visit)(const struct cell *cell, void *context), void *context)
{
    struct search search = {.matrix = matrix, .cell = *start, .visit = visit, .context = context};
    double product = 1;
    for (size_t i = 0; i < matrix->factor_count; i++) {
        if (!(factors & FACTOR_BIT(i)))
            continue;
        search.factors[search.count++] = i;
        product *= (double)matrix->factors[i].level_count;
    }
    if (product > MATRIX_MAX_CELLS && matrix->exclusion_count == 0)
        return false;
    search.steps_left = product > MATRIX_MAX_CELLS ? MAX_STEPS : SIZE_MAX;
    struct arena arena = {0};
    for (size_t at = 0; at < matrix->exclusion_count; at++) {
        const struct matrix_exclusion *rule = &matrix->exclusions[at];
        uint64_t named = 0;
        for (size_t i = 0; i < rule->count; i++)
            named |= FACTOR_BIT(rule->terms[i].factor);
        if (named & ~(factors | fixed) || !(named & factors))
            continue;
        size_t last = (size_t)(63 - __builtin_clzll(named & factors));
        *ARENA_PUSH(&arena, search.due[last], search.due_count[last]) = rule;
    }
    bool ok = descend(&search, 0);
    arena_release(&arena);
    return ok;
}
