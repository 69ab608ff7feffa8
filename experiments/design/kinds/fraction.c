/* Regular fractions of resolution V or more: no change and no pair of changes is confounded with another.
 * Each factor has a word, a set of the independent factors (A is bit 0), and its level is their product. */
#include <stdlib.h>

#include "experiments/design/kind.h"

enum {
    A = 1 << 0,
    B = 1 << 1,
    C = 1 << 2,
    D = 1 << 3,
    E = 1 << 4,
    F = 1 << 5,
    G = 1 << 6,
    MAX_TABULATED = 11,
    WORD_LIMIT = 1 << 13, /* the search below finds more than MATRIX_MAX_FACTORS words under it */
};

/* By the number of factors: the words of those that are not independent. Below five, there is no such fraction. */
static const unsigned generators[MAX_TABULATED + 1][5] = {
    [5] = {A | B | C | D},
    [6] = {A | B | C | D | E},
    [7] = {A | B | C | D | E | F},
    [8] = {A | B | C | D, A | B | E | F},
    [9] = {A | B | C | G, B | C | D | E},
    [10] = {A | B | C | G, B | C | D | E, A | C | D | F},
    [11] = {A | B | C | G, B | C | D | E, A | C | D | F, A | B | C | D | E | F | G},
};

static void tabulated_words(size_t count, unsigned *words)
{
    size_t independent = count;
    for (const unsigned *generator = generators[count]; *generator; generator++)
        independent--;
    for (size_t i = 0; i < count; i++)
        words[i] = i < independent ? 1U << i : generators[count][i - independent];
}

/* Resolution V means that no word is the product of three others or fewer, so take the least such word each time. */
static void searched_words(size_t count, unsigned *words)
{
    bool *taken = memory_new(WORD_LIMIT, sizeof *taken);
    unsigned word = 1;
    for (size_t i = 0; i < count; i++) {
        while (taken[word])
            word++;
        words[i] = word;
        for (size_t j = 0; j <= i; j++) {
            for (size_t k = 0; k <= j; k++) {
                taken[word ^ words[j]] = true;
                taken[word ^ words[j] ^ words[k]] = true;
            }
        }
    }
    free(taken);
}

static void add_fraction(struct space *space, const struct design_argument *argument, struct problems *problems)
{
    (void)argument, (void)problems;
    unsigned words[MATRIX_MAX_FACTORS] = {0}, runs = 1;
    (space->count <= MAX_TABULATED ? tabulated_words : searched_words)(space->count, words);
    for (size_t i = 0; i < space->count; i++)
        while (runs <= words[i])
            runs *= 2;
    /* The bits of a run are the independent factors that are off, so run 0 is the all-on cell. */
    for (unsigned run = 0; run < runs; run++) {
        uint64_t set = 0;
        for (size_t i = 0; i < space->count; i++)
            if (!__builtin_parity(run & words[i]))
                set |= FACTOR_BIT(space->changes[i]);
        space_add(space, space_with_needs(space, set));
    }
    space_add(space, 0);
}

const struct design_kind fraction_design = {
    .name = "fraction",
    .help = "A balanced part of the full design that still tells every pair apart.",
    .alone = true,
    .add = add_fraction,
};
