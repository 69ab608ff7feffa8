/* What a run says that a cell, and each change in it, is worth. */
#ifndef EXPERIMENTS_PRODUCTION_GAINS_H
#define EXPERIMENTS_PRODUCTION_GAINS_H

#include "base/word_list.h"
#include "experiments/matrix/matrix.h"
#include "experiments/report/writeup.h"

/* A sentence on what CELL gains from its level of FACTOR, which is not the baseline. */
const char *gains_of_change(const struct writeup *writeup, const struct matrix *matrix, const struct cell *cell,
                            size_t factor);
/* Sentences on the cell as a whole: its gain, and what puts that in doubt. */
struct word_list gains_of_cell(const struct writeup *writeup, const struct matrix *matrix, const struct cell *cell);

#endif
