#include "experiments/design/kind.h"

/* False if no cell of the space can meet the exclusion. */
static bool to_rule(const struct space *space, const struct matrix_exclusion *exclusion, struct rule *rule)
{
    for (const struct factor_term *term = exclusion->terms; term < exclusion->terms + exclusion->count; term++) {
        uint64_t bit = FACTOR_BIT(term->factor);
        bool holds_off = (space->context.levels[term->factor] == term->level) != term->negated;
        bool holds_on =
            space->all & bit ? (space->targets.levels[term->factor] == term->level) != term->negated : holds_off;
        if (!holds_off && !holds_on)
            return false;
        rule->on |= holds_off ? 0 : bit;
        rule->off |= holds_on ? 0 : bit;
    }
    return true;
}

struct space space_new(const struct matrix *matrix, const struct cell *context, const struct cell *targets,
                       struct cell_set *cells, struct arena *arena)
{
    struct space space = {.matrix = matrix, .context = *context, .targets = *targets, .cells = cells};
    for (size_t i = 0; i < matrix->factor_count; i++) {
        if (matrix->factors[i].context)
            continue;
        space.changes[space.count++] = i;
        space.all |= FACTOR_BIT(i);
    }
    space.rules = (struct rules){.factor_count = matrix->factor_count, .all = space.all};
    for (size_t i = 0; i < matrix->exclusion_count; i++) {
        struct rule rule = {0};
        if (to_rule(&space, &matrix->exclusions[i], &rule))
            *ARENA_PUSH(arena, space.rules.items, space.rules.count) = rule;
    }
    return space;
}

struct cell space_cell(const struct space *space, uint64_t set)
{
    struct cell cell = space->context;
    for (size_t i = 0; i < space->matrix->factor_count; i++)
        if (set & FACTOR_BIT(i))
            cell.levels[i] = space->targets.levels[i];
    return cell;
}

void space_add(struct space *space, uint64_t set)
{
    struct cell cell = space_cell(space, set);
    if (!space->overflowed && rules_allow(&space->rules, set))
        space->overflowed = !cell_set_add(space->cells, &cell);
}

void space_add_first(struct space *space, size_t factor)
{
    uint64_t before;
    if (!rules_before_first(&space->rules, factor, &before))
        return;
    space_add(space, before);
    space_add(space, before | FACTOR_BIT(factor));
}

uint64_t space_with_needs(const struct space *space, uint64_t set)
{
    uint64_t whole = set, needs;
    for (size_t i = 0; i < space->count && !rules_allow(&space->rules, whole); i++)
        if (set & FACTOR_BIT(space->changes[i]) && rules_before_first(&space->rules, space->changes[i], &needs))
            whole |= needs;
    return whole;
}

uint64_t space_before_last(const struct space *space, size_t factor)
{
    uint64_t before;
    return rules_before_last(&space->rules, factor, &before) ? before : 0;
}

size_t space_climb(const struct space *space, const size_t *preferred, uint64_t rungs[MATRIX_MAX_FACTORS + 1])
{
    size_t count = 1;
    rungs[0] = 0;
    for (size_t i = 0; i < space->count;) {
        uint64_t next = rungs[count - 1] | FACTOR_BIT(preferred[i]);
        bool step = next != rungs[count - 1] && rules_allow(&space->rules, next);
        if (step)
            rungs[count++] = next;
        i = step ? 0 : i + 1;
    }
    return count;
}
