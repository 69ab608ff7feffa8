/* What a plan will cost, worked out without a host. */
#ifndef EXPERIMENTS_VALIDATE_ESTIMATE_H
#define EXPERIMENTS_VALIDATE_ESTIMATE_H

#include "experiments/design/design.h"

enum {
    ESTIMATE_BOOT_S = 60 /* an allowance: no host is asked */
};

struct estimate {
    size_t trials;       /* 0 for a budget of time, if the time of a trial is unknown */
    size_t builds;       /* distinct ones, of each role; each host makes those that it runs */
    bool builds_at_most; /* there were too many cells to compare, so `builds` is an upper bound */
    size_t boots;        /* with the one that ends the run on the host's own kernel arguments */
    size_t testbeds;     /* that share the rounds */
    double seconds;      /* load and boots, on the test bed with the most rounds */
};

/* The factors whose levels differ in what is built. */
uint64_t estimate_build_factors(const struct plan *plan);
/* With `rounds: auto` it is for the most rounds that may run, and with a budget for all of that. */
struct estimate estimate_plan(const struct plan *plan);
/* The least time that TRIALS of a design which chooses its cells take; NAN if the load's is unknown. */
double estimate_chosen_s(const struct plan *plan, size_t trials);

#endif
