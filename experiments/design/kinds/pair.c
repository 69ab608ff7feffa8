#include "experiments/design/kind.h"

static void add_pair(struct space *space, const struct design_argument *pair, struct problems *problems)
{
    if (pair->incomplete) {
        space_add(space, 0);
        return;
    }
    if (pair->count != 2) {
        problems_add(problems, pair->place, "a pair is two factors, not %zu; write {pair: [a, b]}", pair->count);
        return;
    }
    uint64_t a = FACTOR_BIT(pair->factors[0]), b = FACTOR_BIT(pair->factors[1]);
    uint64_t all_else = space_before_last(space, pair->factors[0]) & space_before_last(space, pair->factors[1]);
    uint64_t around[] = {space_with_needs(space, a | b) & ~(a | b), all_else};
    for (size_t i = 0; i < COUNT_OF(around); i++) {
        space_add(space, around[i]);
        space_add(space, around[i] | a);
        space_add(space, around[i] | b);
        space_add(space, around[i] | a | b);
    }
}

const struct design_kind pair_design = {
    .name = "pair",
    .help = "The four cells of two factors, at the baseline and with all else on.",
    .argument = {.type = SCHEMA_LIST, .each = &(const struct schema){.type = SCHEMA_TEXT}},
    .add = add_pair,
};
