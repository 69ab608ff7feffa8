/* The model in which no changes interact, for `assumed` numbers. Its columns are a constant, then one for each change.
 * Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_ADDITIVE_H
#define EXPERIMENTS_ANALYSIS_ADDITIVE_H

#include "experiments/analysis/analysis.h"

struct additive *additive_fit(const struct analysis *analysis);
/* Adds to WEIGHTS, one for each place, the least that stand in for SUM. False if no weights can. */
bool additive_weights(const struct additive *model, struct model_sum sum, double *weights);
/* Likewise for the value alone, which needs no pass over the cells. NAN if there is none. */
double additive_value(const struct additive *model, struct model_sum sum);

#endif
