/* The ladders of seeded random orders, and of their reverses. */
#include <string.h>

#include "base/random.h"
#include "experiments/design/kind.h"

enum {
    /* Ranks are taken modulo a prime: exact, so every machine plans the same cells, and never above the true rank. */
    PRIME = 65521,
    /* Constraints can put full rank out of reach. The search ends once so many orders in a row have added nothing. */
    PATIENCE = 50,
};

/* What the rungs so far tell of the model with a constant, a term for each change and one for each pair. */
struct span {
    struct arena arena;
    size_t terms, rank;
    uint16_t **pivots; /* for each term, the row that starts there with a 1, or NULL */
    uint64_t *row;
};

static uint64_t inverse(uint64_t value)
{
    uint64_t result = 1;
    for (unsigned power = PRIME - 2; power; power >>= 1, value = value * value % PRIME)
        if (power & 1)
            result = result * value % PRIME;
    return result;
}

static void span_add(struct span *span, const struct space *space, uint64_t set)
{
    uint64_t *row = span->row;
    size_t term = 0;
    row[term++] = 1;
    for (size_t i = 0; i < space->count; i++)
        for (size_t j = 0; j <= i; j++)
            row[term++] = set >> space->changes[i] & set >> space->changes[j] & 1;
    for (term = 0; term < span->terms; term++) {
        uint64_t lead = row[term] % PRIME;
        uint16_t *pivot = span->pivots[term];
        if (lead && pivot) {
            for (size_t i = term; i < span->terms; i++)
                row[i] += (PRIME - lead) * pivot[i];
        } else if (lead) {
            pivot = span->pivots[term] = ARENA_NEW(&span->arena, uint16_t, span->terms);
            uint64_t scale = inverse(lead);
            for (size_t i = term; i < span->terms; i++)
                pivot[i] = (uint16_t)(row[i] % PRIME * scale % PRIME);
            span->rank++;
            return;
        }
    }
}

/* The rungs of the next order, then those of its reverse. */
static size_t draw_rungs(const struct space *space, struct random *random, uint64_t *rungs)
{
    size_t order[MATRIX_MAX_FACTORS], reverse[MATRIX_MAX_FACTORS];
    memcpy(order, space->changes, sizeof order);
    random_shuffle(random, order, space->count);
    for (size_t i = 0; i < space->count; i++)
        reverse[i] = order[space->count - 1 - i];
    size_t count = space_climb(space, order, rungs);
    return count + space_climb(space, reverse, rungs + count);
}

static size_t orders_for_full_rank(const struct space *space)
{
    struct span span = {.terms = 1 + space->count * (space->count + 1) / 2};
    span.pivots = ARENA_NEW(&span.arena, uint16_t *, span.terms);
    span.row = ARENA_NEW(&span.arena, uint64_t, span.terms);
    struct random random = {space->matrix->seed};
    size_t needed = 1;
    for (size_t drawn = 1; span.rank < span.terms && drawn <= needed + PATIENCE; drawn++) {
        uint64_t rungs[2 * (MATRIX_MAX_FACTORS + 1)];
        size_t rank = span.rank;
        for (size_t i = draw_rungs(space, &random, rungs); i-- > 0;)
            span_add(&span, space, rungs[i]);
        needed = span.rank > rank ? drawn : needed;
    }
    arena_release(&span.arena);
    return needed;
}

static void add_permutations(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    (void)problems;
    struct random random = {space->matrix->seed};
    size_t orders = argument->number ? argument->number : orders_for_full_rank(space);
    for (size_t drawn = 0; drawn < orders && !space->overflowed; drawn++) {
        uint64_t rungs[2 * (MATRIX_MAX_FACTORS + 1)];
        for (size_t i = draw_rungs(space, &random, rungs); i-- > 0;)
            space_add(space, rungs[i]);
    }
}

const struct design_kind permutations_design = {
    .name = "permutations",
    .help = "The ladders of random orders and their reverses: as many as given, or enough to tell every pair apart.",
    .alone = true,
    .argument = {.type = SCHEMA_INTEGER, .min = 1, .max = 1000},
    .add = add_permutations,
};
