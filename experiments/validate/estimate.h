/* What a plan will cost, worked out without a host. */
#ifndef EXPERIMENTS_VALIDATE_ESTIMATE_H
#define EXPERIMENTS_VALIDATE_ESTIMATE_H

#include "experiments/design/design.h"

enum {
    ESTIMATE_BOOT_S = 60 /* an allowance: no host is asked */
};

struct estimate {
    size_t trials;
    size_t builds;       /* distinct ones, of each role; each host makes those that it runs */
    bool builds_at_most; /* there were too many cells to compare, so `builds` is an upper bound */
    size_t boots;        /* with the one that ends the run on the host's own kernel arguments */
    size_t testbeds;     /* that share the rounds */
    double seconds;      /* load and boots, on the test bed with the most rounds */
};

/* With `rounds: auto` it is for the most rounds that may run. */
struct estimate estimate_plan(const struct plan *plan);

#endif
