/* The covariance of two cells, and what is kept of a fit. Values are in standard deviations from their mean here.
 * Private to this module. */
#ifndef EXPERIMENTS_MODEL_KERNEL_H
#define EXPERIMENTS_MODEL_KERNEL_H

#include <math.h>

#include "experiments/model/model.h"

/* Each part is a product over the factors, so a mean over cells needs no list of them. */
enum part {
    PART_SMOOTH, /* effects, and the pairs of the large ones */
    PART_ROUGH,  /* interactions of any number */
    PART_CELL,   /* what a cell shares with no other */
    PART_COUNT,
};

#define KERNEL_CONSTANT 10.0 /* the variance of the common level */
#define KERNEL_FLOOR 1e-6    /* added to all noise, so that the matrix can be factored */

struct scales {
    double sizes[PART_COUNT]; /* variances */
    double rates[PART_CELL][MODEL_MAX_FACTORS];
    double noise, drift, drift_time, groups[MODEL_GROUPINGS];
};

struct kernel {
    const struct model_factor *factors;
    size_t factor_count;
    struct scales scales;
    double centre, spread; /* of the values */
    double widening;       /* of every variance that it gives */
    /* For each part and factor: the likeness of two levels by the distance of their ranks; a rank's mean likeness to
     * all levels; and the mean of those. */
    double *likeness[PART_COUNT][MODEL_MAX_FACTORS], *to_all[PART_COUNT][MODEL_MAX_FACTORS];
    double all_to_all[PART_COUNT][MODEL_MAX_FACTORS];

    size_t count;
    struct cell_list *points;
    double *noises;       /* of each point */
    double *lower;        /* the Cholesky factor of their covariances */
    double *coefficients; /* those covariances' inverse, times the values */
};

/* Cells, laid out for one factor at a time. */
struct cell_list {
    size_t count;
    uint16_t *ranks;            /* [factor * count + cell] */
    double *to_all[PART_COUNT]; /* each cell's covariance with the mean of all cells */
};

/* From 0 to 1, for ranks that are STEPS apart. */
static inline double kernel_distance(const struct model_factor *factor, enum part part, size_t steps)
{
    double share = factor->ordered ? (double)steps / (double)(factor->level_count - 1) : steps > 0;
    return part == PART_SMOOTH ? share * share : share;
}

/* What two trials share apart from their cells. */
static inline double kernel_shared_drift(const struct scales *scales, const struct model_point *a,
                                         const struct model_point *b)
{
    return scales->drift * exp(-fabs(a->time - b->time) / scales->drift_time);
}

/* likelihood.c: the likeliest scales for a request whose values are standardised. PARAMETERS receives what they follow
 * from. */
size_t likelihood_parameter_count(size_t factor_count);
struct scales likelihood_maximise(const struct model_request *request, double *parameters);

/* kernel.c */
void kernel_tabulate(struct arena *arena, struct kernel *kernel);
struct cell_list *kernel_list(struct arena *arena, const struct kernel *kernel, const uint16_t *const *cells,
                              size_t count);
/* OUT receives the covariance of one cell with the first COUNT of LIST. */
void kernel_row(const struct kernel *kernel, const uint16_t *levels, const struct cell_list *list, size_t count,
                double *out);

/* sum.c: a sum, made ready for these. */
struct tabulated_sum *sum_tabulate(struct arena *arena, const struct kernel *kernel, struct model_sum sum);
double sum_weight(struct model_sum sum);
void sum_covariances(const struct tabulated_sum *sum, const struct cell_list *list, double *out);
double sum_variance(const struct tabulated_sum *sum);

#endif
