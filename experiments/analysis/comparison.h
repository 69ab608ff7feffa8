/* What changed between two runs. */
#ifndef EXPERIMENTS_ANALYSIS_COMPARISON_H
#define EXPERIMENTS_ANALYSIS_COMPARISON_H

#include "experiments/analysis/gate.h"

enum compared_value {
    COMPARED_BASELINE,
    COMPARED_ALL_ON,
    COMPARED_MEAN, /* of the cells that both runs measured */
    COMPARED_COUNT,
};

struct compared {
    bool present; /* both runs ran it, and it is not another of the three over again */
    struct amount before, after;
    struct number difference; /* unchanged, improved, regressed or undecided */
    bool now_fails;           /* a cell that worked always fails; that alone makes it `regressed` */
};

/* A cell that lost more than the margin. */
struct cell_loss {
    size_t cell;              /* in after->data */
    struct number difference; /* regressed if it surely lost more than the other cells did; else undecided */
};

/* One metric in one context. Both analyses have the same factors, levels and changes. */
struct compared_part {
    const struct analysis *before, *after;
    size_t common_cells;
    struct compared values[COMPARED_COUNT];
    struct number *effects; /* the difference in each change's effect; these never gate */
    size_t *broken_cells;   /* in after->data: they worked before, and now always fail */
    size_t broken_count;
    struct cell_loss *losses; /* the greatest first */
    size_t loss_count;
    bool fails_more;  /* other trials fail more often than they did, and not by chance */
    size_t past_runs; /* whose spread is the error of the values; 0 if there were too few */
};

struct comparison {
    const struct dataset *before, *after; /* as aligned; their notes say what could not be matched */
    struct compared_part *parts;
    size_t part_count;
    size_t regressions;
    enum gate_verdict verdict;
    /* For the findings; comparison_run leaves them empty. */
    bool strict;
    const char *failed_run; /* a sentence on a later run that ended in failure, which fails the gate; or NULL */
};

enum {
    COMPARISON_FEWEST_PAST = 5,
    COMPARISON_MAX_PAST = 30,
};

struct comparison_request {
    const struct dataset *before, *after;
    const struct dataset *const *past; /* earlier runs of the same experiment, oldest first, without `before` */
    size_t past_count;
};

/* Factors, levels and metrics are matched by name. BEFORE gives the baseline, the directions and the settings.
 * ERROR_INPUT if nothing can be compared or no difference has an interval, so that neither passes for "no regression".
 */
bool comparison_run(const struct comparison_request *request, struct comparison *out, struct error *err);

#endif
