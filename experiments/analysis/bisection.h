/* The search for the commit that moved a metric. It keeps no state: all follows from the trials so far. */
#ifndef EXPERIMENTS_ANALYSIS_BISECTION_H
#define EXPERIMENTS_ANALYSIS_BISECTION_H

#include "experiments/analysis/analysis.h"

enum {
    BISECTION_FEWEST_ROUNDS = 3 /* that can confirm a difference */
};

/* Commit 0 is the good one, and the last is the bad one. */
struct bisection_slot {
    size_t commit, cell;
};

struct bisection_trial {
    struct bisection_slot slot;
    size_t round;
    double value; /* in the metric's units; NAN if it failed */
};

struct bisection_request {
    const struct dataset *plan;           /* with the factors, the cells, the settings and one metric, but no rows */
    size_t commit_count;                  /* two or more */
    const struct bisection_trial *trials; /* a round's stand together */
    size_t trial_count;
};

enum bisection_state {
    BISECTION_CONFIRMING,  /* whether the two ends differ, and in which cells */
    BISECTION_SEARCHING,   /* `suspects` holds the commit, as far as is known */
    BISECTION_FOUND,       /* `suspects` is the one commit */
    BISECTION_RANGE,       /* no more trials would narrow `suspects` */
    BISECTION_SAME,        /* the ends are within the margin */
    BISECTION_UNCONFIRMED, /* nor can that be said, after many rounds */
    BISECTION_END_FAILS,   /* no cell works at both ends */
};

struct bisection {
    struct analysis basis; /* only the data, metric, scale, direction, margin and alpha */
    enum bisection_state state;
    struct bisection_slot *next; /* the next round, by cell; none once it is over */
    size_t next_count;

    /* The cells in which the difference shows most plainly. */
    struct level_set *when;
    size_t when_count;
    struct number total, otherwise; /* the bad commit over the good one: there, and in the other cells */

    size_t suspects[2]; /* the first and the last */
    struct number gain; /* of the last over the commit before the first, from rounds that have both */
    size_t pairs;       /* those rounds */
    bool *skipped;      /* for each commit: it was tried, and never worked */
};

/* Memory is ARENA's. */
struct bisection bisection_of(struct arena *arena, const struct bisection_request *request);

#endif
