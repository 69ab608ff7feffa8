/* The cell of one matrix that has the same settings as a cell of another. */
#ifndef EXPERIMENTS_DESIGN_COUNTERPART_H
#define EXPERIMENTS_DESIGN_COUNTERPART_H

#include "experiments/matrix/matrix.h"

struct counterparts {
    const struct matrix *from, *to;
    /* These start as 0. */
    size_t tries;
    struct cell latest;
};

bool counterpart_find(struct counterparts *counterparts, const struct cell *cell, struct cell *found);

#endif
