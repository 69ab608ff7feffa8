/* A change's gain in each of its comparisons, and tests on those gains. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_GAINS_H
#define EXPERIMENTS_ANALYSIS_GAINS_H

#include "experiments/analysis/engine.h"

/* One comparison: the places of its two cells. */
struct gain {
    uint32_t without, with;
    double value;
};

struct gains {
    struct gain *items;
    size_t count;
};

/* Also finds the change's companions. */
struct gains gains_of(const struct analysis *analysis, struct change *change, struct arena *scratch);
/* The level of another factor in a comparison. */
static inline uint16_t gain_level(const struct analysis *analysis, struct gain gain, size_t factor)
{
    return analysis->engine->levels[factor * analysis->engine->fit.count + gain.without];
}

/* The mean of COUNT lists' gains, taken as one list. */
struct number gains_mean(const struct analysis *analysis, const struct gains *lists, size_t count);
/* The p of a list's MEAN: its own or, without repeats, from how well the gains agree. NAN if there is none. */
double gains_p(const struct analysis *analysis, struct gains gains, const struct number *mean);
/* Whether the mean of the first list less that of the second is real and larger than the margin. With four lists, the
 * same for that difference less the difference of the other two. It was picked as one of CHOICES for its change. */
bool gains_differ(const struct analysis *analysis, const struct gains *lists, size_t count, double choices);
/* The time in seconds that a change saves in every comparison alike, or NAN if no such time explains its gains. */
double gains_steady_saving_s(const struct analysis *analysis, struct gains gains);

#endif
