/* What a search is after: the best value of one metric, in a cell that works and keeps the limits. */
#ifndef EXPERIMENTS_ANALYSIS_OBJECTIVE_H
#define EXPERIMENTS_ANALYSIS_OBJECTIVE_H

#include "experiments/analysis/allowed.h"

/* A cell's merit is its value on the analysis scale, with higher as better and the best trials at about 0. Below that
 * it is compressed, so that the model spends itself on the good cells and not on how bad the bad ones are. */
struct objective {
    const struct dataset *data;
    struct allowed allowed;
    const struct model *merit; /* NULL if no trial worked */
    double top, sign, knee;
    double margin;        /* the user's, as a difference of merits near the top */
    struct bound *bounds; /* one for each limit, and one for failures */
    size_t bound_count;
};

/* EARLIER, unless it is NULL, was fitted to nearly the same rows. */
const struct objective *objective_fit(struct arena *arena, const struct dataset *data,
                                      const struct dataset_metric *metric, const struct objective *earlier);
/* A merit, back on the analysis scale. */
double objective_value(const struct objective *objective, double merit);

#define OBJECTIVE_LIKELY 0.8 /* the chance from which a cell is trusted to work and keep the limits */

/* Allowed cells, and what is believed of each. */
struct prospects {
    const uint16_t **cells;
    double *merits, *variances;
    double *chances; /* that it works and keeps the limits */
    size_t count;
};

struct prospects objective_rate(struct arena *arena, const struct objective *objective, const uint16_t **cells,
                                size_t count);
/* The cells that may be the best: the best that were run, others at random, and where climbing from those leads. With
 * LIKE, all have its levels of the factors in HELD. */
struct prospects objective_explore(struct arena *arena, const struct objective *objective, const uint16_t *like,
                                   uint64_t held, struct random *random);
/* The one to trust most, but never the cell BUT, which may be NULL. DATASET_NONE if there is none. */
size_t objective_best(const struct objective *objective, struct prospects prospects, const uint16_t *but);
/* Whether a cell was run that has all TERMS, and is otherwise worse than CELL by SHORTFALL at most. Only the latest
 * MAX_LOOKED that have them count. */
bool objective_tried(const struct objective *objective, const uint16_t *cell, const struct dataset_term *terms,
                     size_t count, double shortfall, size_t max_looked);

/* Whether a cell was run that lacks CELL's change of FACTOR, and is otherwise about as good. Without one, what the
 * change adds is known only from poor cells, where it may well be less. */
bool objective_tried_without(const struct objective *objective, const uint16_t *cell, size_t factor);

#endif
