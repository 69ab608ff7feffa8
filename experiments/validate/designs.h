/* The matrix's design beside the others that it could have: what each costs, and what it can answer. */
#ifndef EXPERIMENTS_VALIDATE_DESIGNS_H
#define EXPERIMENTS_VALIDATE_DESIGNS_H

#include "experiments/design/coverage.h"
#include "experiments/validate/estimate.h"

struct design_option {
    const struct plan *plan;
    struct estimate estimate;
    bool worked_out; /* false if the plan is too large for `coverage` */
    struct coverage coverage;
};

struct designs {
    struct design_option *items; /* the first is the matrix's own */
    size_t count;
    size_t factor_count; /* without the context factors */
};

struct designs designs_gather(const struct plan *chosen, struct arena *arena);

#endif
