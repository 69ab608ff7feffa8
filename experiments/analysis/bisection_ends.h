/* How the two ends of a bisection differ. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_BISECTION_ENDS_H
#define EXPERIMENTS_ANALYSIS_BISECTION_ENDS_H

#include "experiments/analysis/bisection.h"

/* Differences between two commits in one cell, each within one round. */
struct paired {
    double count, sum, squares;
};

struct ends {
    struct arena *arena;
    const struct bisection_request *request;
    const struct analysis *basis;
    double *values;       /* of each trial, on the analysis scale */
    double reference;     /* what is 100% on the linear scale */
    struct paired *cells; /* the bad commit less the good one */
    double variance, df;  /* of one such difference */
    size_t rounds;        /* the fewest that tried both in any one cell */

    bool *shows;    /* for each cell: the difference is taken to be there, and nowhere else */
    double choices; /* how many such sets were tried */
    bool settled;   /* no other fits nearly as well */
};

/* Sets the `when`, `total` and `otherwise` of OUT, whose basis is ready but for its margin. */
struct ends ends_of(struct arena *arena, const struct bisection_request *request, struct bisection *out);
/* For each cell, commit TO less commit FROM. */
struct paired *ends_pair(const struct ends *ends, size_t from, size_t to);
/* The mean over the cells whose `shows` is SHOWN. */
struct number ends_mean(const struct ends *ends, const struct paired *cells, bool shown);
/* Of one cell or, with a count of 0, nothing. */
struct number ends_number(const struct ends *ends, struct paired paired);

#endif
