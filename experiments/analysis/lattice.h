/* Every subset of a few factors. An order is a path through them from none to all. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_LATTICE_H
#define EXPERIMENTS_ANALYSIS_LATTICE_H

#include "experiments/analysis/engine.h"

/* A subset's index has bit i for members[i]. */
struct lattice {
    const struct analysis *analysis;
    struct arena *scratch;
    size_t members[ANALYSIS_MAX_FACTORS], count;
    size_t all; /* the last index */
    uint64_t *sets;
    bool *allowed;
    double *paths_to, *paths_from; /* through allowed sets, from none and to all */
};

/* FACTORS are at most ANALYSIS_MAX_FACTORS. */
struct lattice lattice_of(const struct analysis *analysis, uint64_t factors, struct arena *scratch);
/* The share of all orders that pass from one subset straight to another, which may be the same. */
double lattice_share(const struct lattice *lattice, size_t from, size_t to);

/* shapley.c: each factor's gain, averaged over all orders. LATTICE has all factors, or is NULL if they are too many. */
void shapley_find(struct analysis *analysis, const struct lattice *lattice);

#endif
