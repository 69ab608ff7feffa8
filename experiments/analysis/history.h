/* One number, followed through many runs. */
#ifndef EXPERIMENTS_ANALYSIS_HISTORY_H
#define EXPERIMENTS_ANALYSIS_HISTORY_H

#include "experiments/analysis/analysis.h"

/* A cell's value, or a change's gain; with neither, the mean of the cells that the runs have in common. */
struct history_request {
    const struct dataset *const *runs; /* oldest first, with the same factors, levels and settings, and one metric */
    size_t count;                      /* one or more */
    const uint16_t *cell;
    const struct dataset_term *change;
};

struct history_point {
    struct number number; /* on the analysis scale; unknown if the run has none. Its interval is the run's own */
    double level;         /* of its stretch */
    bool odd;             /* it lies far from that */
    bool recent;          /* and so does every later run, so it may yet prove a step */
};

struct history_step {
    size_t point, point_before; /* the first after it, and the last with a number before it */
    double before, after;       /* the levels of the two stretches */
    struct number size;         /* improved or regressed */
};

struct history {
    struct analysis basis; /* only the latest run's data, metric, scale, direction, margin and alpha */
    bool of_gain;
    size_t cell_count; /* that a mean is of */
    struct history_point *points;
    size_t point_count, numbered; /* `numbered` have a number */
    struct history_step *steps;
    size_t step_count;
    double spread; /* of runs about their level; NAN with too few */
};

/* ERROR_INPUT if no run has the number. */
bool history_find(const struct history_request *request, struct history *out, struct error *err);
/* A number or a level as people read it: in the metric's units or, for a gain on the log scale, in percent. */
double history_shown(const struct history *history, double value);

#endif
