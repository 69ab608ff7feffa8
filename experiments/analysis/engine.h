/* Every number is a weighted sum of cell means. weights.c builds the weights, estimate.c turns them into a number,
 * and the other files only say which weights they want. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_ENGINE_H
#define EXPERIMENTS_ANALYSIS_ENGINE_H

#include "experiments/analysis/fit.h"
#include "experiments/analysis/model.h"
#include "experiments/analysis/rules.h"

struct weight {
    size_t place;
    double value;
};

/* The sum that is being built. There is one for each analysis, and weights_estimate empties it. */
struct weights {
    struct weight *run; /* each place at most once */
    size_t count;
    double *missing;     /* the weighted sum of the model rows of the cells that were not run */
    double missing_size; /* the sum of the sizes of their weights */
};

/* A model, made when it is first needed. */
struct stand_in {
    const struct model *model;
    double *coefficients;
};

struct engine {
    struct fit fit;
    struct columns columns;
    struct weights weights;
    struct model_row *rows;       /* for each place, once a model needs them */
    struct stand_in stand_ins[2]; /* with pairs, and without */
    uint16_t *levels;             /* [factor * fit.count + place], since contrasts read it one factor at a time */
    double *refits;               /* scratch, one for each round */
    double reference;             /* what is 100% on the linear scale, or NAN */
    uint16_t targets[DATASET_MAX_FACTORS];
    struct rules rules;
};

struct set_weight {
    uint64_t set;
    double value;
};

/* Weights on the combinations of one or two changes, as [a is on][b is on], averaged over all other factors. */
struct contrast {
    const struct change *a, *b; /* b may be NULL */
    double corners[2][2];
};

/* weights.c */
void weights_prepare(const struct analysis *analysis);
/* No cell may be added twice to one sum. */
void weights_add_cell(const struct analysis *analysis, const uint16_t *levels, double value);
void weights_add_set(const struct analysis *analysis, uint64_t set, double value);
/* These two are whole sums, estimated at once. TERMS may repeat a set. WEAKEST is the last tier to try. */
struct number weights_of_sets(const struct analysis *analysis, const struct set_weight *terms, size_t count,
                              enum tier weakest);
struct number weights_of_contrast(const struct analysis *analysis, const struct contrast *contrast, enum tier weakest);
/* The cell's place, or DATASET_NONE if it was not run. */
size_t engine_place(const struct analysis *analysis, const uint16_t *levels);
const struct model_row *engine_rows(const struct analysis *analysis);

/* estimate.c */
struct number weights_estimate(const struct analysis *analysis, enum tier weakest);
/* Sets the interval and p from `est`, `se` and `df`. An error of at most EPSILON is none at all. */
void number_infer(struct number *number, double alpha, double epsilon);
void number_add_percentages(struct number *number, bool linear, double reference);
/* A sum whose weights add up to 1, in the metric's units. */
struct amount amount_of(const struct analysis *analysis, const struct number *level);

/* quantities.c: all of one part but its verdicts. OUT has its data, metric and label. It takes the targets of
 * LEAD, unless that is NULL. */
bool quantities_find(struct analysis *out, const struct analysis *lead, struct error *err);
/* orders.c: the declared, best and worst orders, Shapley credit and the smallest set. */
void orders_find(struct analysis *analysis);
double orders_cost(const struct analysis *analysis, size_t factor);

/* verdicts.c */
void verdicts_give(struct analyses *analyses);
/* Sets `p_holm` of those that have a p, and returns how many they are. Reorders FAMILY. */
size_t verdicts_adjust(struct number **family, size_t count);

#endif
