/* The cells that some exclusions allow, without a list of them: there may be 10^14. */
#ifndef EXPERIMENTS_ANALYSIS_ALLOWED_H
#define EXPERIMENTS_ANALYSIS_ALLOWED_H

#include "base/random.h"
#include "experiments/analysis/dataset.h"
#include "experiments/model/model.h"

struct allowed {
    const struct dataset *data;
    struct dataset_exclusion *exclusions;
    size_t exclusion_count;
};

/* Those that no constraint forbids, and that hold none of the FAILING levels. */
struct allowed allowed_of(const struct dataset *data, struct dataset_term *failing, size_t failing_count);
bool allowed_has(const struct allowed *allowed, const uint16_t *levels);
/* Changes LEVELS at random, but not in the factors KEPT, until it is allowed. False if that takes too long. */
bool allowed_repair(const struct allowed *allowed, uint16_t *levels, uint64_t kept, struct random *random);

/* The mean over them, as means over blocks that share no cell. In a block, each factor takes some of its levels
 * whatever the others do. *CELLS receives their number: 0 if there are none, or NAN if the blocks are too many. */
struct model_sum allowed_mean(const struct allowed *allowed, struct arena *arena, double *cells);

#endif
