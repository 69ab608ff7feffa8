/* A data set's constraints, as they bear on sets of factors at their targets. A set is a bit mask. */
#ifndef EXPERIMENTS_ANALYSIS_RULES_H
#define EXPERIMENTS_ANALYSIS_RULES_H

#include "experiments/analysis/dataset.h"

/* Forbids every set that has all of `on` and none of `off`. */
struct rule {
    uint64_t on, off;
};

struct rules {
    struct rule *items;
    size_t count;
    size_t factor_count;
    uint64_t all; /* the set of all factors, but those that a level which always fails holds back */
};

static inline uint64_t set_of(size_t factor)
{
    return (uint64_t)1 << factor;
}

static inline bool set_has(uint64_t set, size_t factor)
{
    return set >> factor & 1;
}

static inline size_t set_size(uint64_t set)
{
    return (size_t)__builtin_popcountll(set);
}

/* TARGETS holds a level for each factor. FAILING is the set of those whose targets always fail. */
struct rules rules_of(const struct dataset *data, const uint16_t *targets, uint64_t failing);
bool rules_allow(const struct rules *rules, uint64_t set);
/* The set to which FACTOR is added when it comes as early as it can, which is its prerequisites; and when it comes as
 * late as it can, which is all but itself and those that need it or cannot join it. False if it can never be added. */
bool rules_before_first(const struct rules *rules, size_t factor, uint64_t *set);
bool rules_before_last(const struct rules *rules, size_t factor, uint64_t *set);
/* Fills SEQUENCE, after its first FIXED, with the factors of `all`, taking at each step the earliest declared factor
 * that is allowed. If at some step none is, the rest follow in declared order and the result is false. */
bool rules_finish_order(const struct rules *rules, size_t *sequence, size_t fixed);

#endif
