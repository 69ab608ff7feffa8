/* A Gaussian process over cells: what the measured ones say of the others, and how little. docs/method.md states it.
 * It knows nothing of metrics or changes. All variances are in the square of the values' unit. */
#ifndef EXPERIMENTS_MODEL_MODEL_H
#define EXPERIMENTS_MODEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum {
    MODEL_MAX_FACTORS = 64,
    MODEL_GROUPINGS = 2,
};

struct model_factor {
    size_t level_count;
    const uint16_t *ranks; /* for each level, its place from 0 */
    bool ordered;          /* near places are alike */
};

struct model_point {
    const uint16_t *levels;
    double value;
    double noise; /* its variance where that is known, and else its share of the common one: usually 1 */
    /* Of a trial: its place in time, and the groups whose trials may be shifted alike, such as those of one boot. */
    double time;
    uint32_t groups[MODEL_GROUPINGS];
};

struct model_request {
    const struct model_factor *factors;
    size_t factor_count;
    struct model_point *points; /* one or more */
    size_t point_count;
    double usual_noise; /* a guess at the common variance; 0 if each point's is known */
    bool trials;        /* the points are single trials, which drift */
    bool for_intervals; /* and not for ranking cells: it is told to expect more of the unforeseen */
    double stalls;      /* -1 or +1 if a trial may be far out on that side by accident; else 0 */
    /* Of an earlier model of the same factors and nearly the same points, to save time; or NULL. */
    const double *start;
};

/* How it does on each cell when that cell is left out. */
struct model_check {
    size_t cells;
    double error;     /* the root of the mean square */
    double explained; /* the share of the cells' variance */
    double held;      /* the share of its 95% intervals that hold the cell */
};

struct model {
    size_t count;            /* of the points that it learnt from */
    const size_t *indexes;   /* of those, in the request */
    const double *shifts;    /* for each: what time and its groups added to it */
    const bool *discounted;  /* for each: whether it was taken for a stall */
    double noise;            /* the common variance */
    double drift;            /* the variance of `shifts` */
    double df;               /* for intervals */
    const double *relevance; /* for each factor: the share of the variance in which it has a part */
    struct model_check check;
    const double *parameters; /* for another request's `start` */
    size_t parameter_count;
    struct kernel *kernel; /* private */
};

const struct model *model_fit(struct arena *arena, const struct model_request *request);

/* A factor at some levels, with weights that are not negative and add up to 1. */
struct model_mix {
    size_t factor;
    const uint16_t *levels;
    size_t count;
    const double *weights; /* NULL for even ones */
};

/* WEIGHT times a mean over cells, in which each factor that has no mix takes all of its levels evenly. */
struct model_term {
    double weight;
    const struct model_mix *mixes;
    size_t count;
};

struct model_sum {
    struct model_term *terms;
    size_t count;
};

/* Adds WEIGHT times one cell. */
void model_sum_add_cell(struct arena *arena, struct model_sum *sum, const uint16_t *levels, size_t factor_count,
                        double weight);

const struct model_sum *model_sum_copy(struct arena *arena, struct model_sum sum);

struct model_estimate {
    double value, variance;
    double ignorance; /* the part of the variance that would be left if the points had no noise */
};

/* WEIGHTS, unless it is NULL, receives the weight of each of the model's points in the value. */
struct model_estimate model_estimate(const struct model *model, struct model_sum sum, double *weights);
/* These two are much quicker, having no variance. */
double model_sum_value(const struct model *model, struct model_sum sum);
double model_cell_value(const struct model *model, const uint16_t *levels);

/* What the model believes of some cells and sums together, for working out what a trial would teach it. */
struct model_belief {
    size_t cell_count, count; /* the cells come first, and then the sums */
    double *values, *variances;
    double *covariances; /* [cell * count + other], if they were asked for */
};

struct model_belief model_believe(struct arena *arena, const struct model *model, const uint16_t *const *cells,
                                  size_t cell_count, const struct model_sum *sums, size_t sum_count, bool covariances);
/* As if one of its cells had been measured with this NOISE, and had come out as expected. */
void model_belief_suppose(struct model_belief *belief, size_t cell, double noise);

#endif
