/* Lasting steps in a series of runs, told from its spread and from single odd runs. */
#ifndef EXPERIMENTS_ANALYSIS_STEPS_H
#define EXPERIMENTS_ANALYSIS_STEPS_H

#include "base/arena.h"

enum {
    STEPS_SHORTEST_STRETCH = 3
};

/* The values from one step to the next. */
struct stretch {
    size_t start;
    double count, mean; /* of those that are not odd */
};

struct steps {
    struct stretch *stretches; /* one more than there are steps */
    size_t stretch_count;
    bool *odd;         /* for each value: it lies far from its stretch */
    double spread, df; /* the standard deviation of the others about their stretches; df is 0 with one value */
};

struct steps_request {
    const double *values; /* finite, and one or more */
    size_t count;
    double margin, alpha; /* a step is larger than the one, and as unlikely as the other to be seen by chance */
    double least_spread;  /* what the runs' own noise accounts for */
};

struct steps steps_find(struct arena *arena, const struct steps_request *request);

#endif
