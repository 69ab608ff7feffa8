/* A run that looks for the commit which moved the metric. */
#ifndef EXPERIMENTS_RUN_BISECT_H
#define EXPERIMENTS_RUN_BISECT_H

#include "experiments/analysis/bisection.h"
#include "experiments/builds/git.h"
#include "experiments/run/run.h"

struct bisect {
    struct arena *arena;
    const struct plan *cells; /* of the user's own matrix */
    const char *repository;   /* as typed */
    struct git_commit *commits;
    size_t commit_count;
    const char *factor; /* the name of the one whose levels are the commits */

    /* Filled as the run goes. */
    struct bisection result;
    size_t trials;
    bool out_of_budget;
    struct dataset *data;
    size_t suspects_told;
};

/* Lists the commits of the matrix's `build.source` from GOOD to BAD. Touches no host. */
bool bisect_open(struct bisect *bisect, const struct plan *plan, const char *good, const char *bad, struct arena *arena,
                 struct error *err);
/* The words for --set that make of the user's matrix the one to run. They end with NULL. */
const char *const *bisect_sets(const struct bisect *bisect);
struct run_chooser bisect_chooser(struct bisect *bisect);

#endif
