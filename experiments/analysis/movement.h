/* Which of many metrics differ between cells. */
#ifndef EXPERIMENTS_ANALYSIS_MOVEMENT_H
#define EXPERIMENTS_ANALYSIS_MOVEMENT_H

#include "experiments/analysis/dataset.h"
#include "experiments/analysis/number.h"

struct movement {
    const struct dataset_metric *metric;
    bool share;               /* of the time, in percent */
    double before, after;     /* means */
    struct number difference; /* in the metric's unit. All intervals hold together, at the data set's alpha */
    bool sure;                /* its interval leaves out 0, and it is large enough to matter */
    double size;              /* as a share of the greater side, or of the time */
};

struct movements {
    struct movement *items; /* the sure ones first, and the largest of them first */
    size_t count, sure_count;
    size_t rounds; /* that have both cells of some comparison */
};

/* BEFORES has, for each of DATA's cells, the one that it is compared with, or DATASET_NONE. Cells are compared within
 * each round. A count is left out where there is one for each request, or it is too rare to tell. */
struct movements movements_find(const struct dataset *data, const size_t *befores);

#endif
