/* What is settled about a whole data set before its parts are analysed. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_CONSTRAINTS_H
#define EXPERIMENTS_ANALYSIS_CONSTRAINTS_H

#include "experiments/analysis/dataset.h"

/* constraints.c. Gives DATA, which has no exclusions, those that its cells show. False if they show none. */
bool constraints_find(struct dataset *data);
/* baseline.c. If the baseline cell holds a level that always fails or, with BY_CONSTRAINTS, is forbidden, takes the
 * levels of the nearest cell that worked as the baselines. Returns the set of the factors whose baselines moved. */
uint64_t baseline_settle(struct dataset *data, bool by_constraints);

#endif
