/* The trials that confirm a search's latest choice. */
#ifndef EXPERIMENTS_ANALYSIS_CONFIRMATION_H
#define EXPERIMENTS_ANALYSIS_CONFIRMATION_H

#include "experiments/analysis/dataset.h"

/* Here and below, the reference comes first and the choice second. */
struct confirming_pair {
    size_t rows[2];
};

struct confirmation {
    size_t cells[2];
    struct confirming_pair *pairs; /* failed trials too; none if the search has gone on since */
    size_t count;
};

struct confirmation confirmation_of(const struct dataset *data, struct arena *arena);

#endif
