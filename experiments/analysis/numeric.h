/* Factors whose levels are numbers, and so have an order and neighbours. */
#ifndef EXPERIMENTS_ANALYSIS_NUMERIC_H
#define EXPERIMENTS_ANALYSIS_NUMERIC_H

#include "base/arena.h"
#include "base/factor.h"

/* How a factor's levels lie. */
struct level_order {
    /* Their indexes, from the least to the greatest. NULL unless they are three or more different numbers in one unit,
     * or in units of one kind: "512kB" and "2MB", "500us" and "1s". */
    const uint16_t *rising;
    const uint16_t *ranks; /* for each level, its place in that order or, without one, its index */
};

struct level_order numeric_order(struct arena *arena, const struct factor *factor);
/* The number that a level stands for, in seconds if it is a time. NAN if it is none. "5m" is minutes beside "30s" or
 * "1h", and else millions. */
double numeric_value(const struct factor *factor, size_t level);

#endif
