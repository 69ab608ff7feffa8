/* Every number is a weighted sum of cell means. weights.c builds the weights, estimate.c turns them into a number,
 * and the other files only say which weights they want. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_ENGINE_H
#define EXPERIMENTS_ANALYSIS_ENGINE_H

#include "experiments/analysis/allowed.h"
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
    const uint16_t **not_run;     /* the levels of each cell that was not run, where those are few; else NULL */
    size_t not_run_count;
    uint16_t *levels; /* [factor * fit.count + place], since contrasts read it one factor at a time */
    double *refits;   /* scratch, one for each round */
    double reference; /* what is 100% on the linear scale, or NAN */
    uint16_t targets[DATASET_MAX_FACTORS];
    struct allowed allowed;
    struct rules rules;
    size_t part_count; /* of the whole data set: tests are corrected over all */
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
void weights_add_place(const struct analysis *analysis, size_t place, double value);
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
/* The p of the sum in hand, whose weights add up to 0, with the error from its cells' residuals. It needs rounds. */
double weights_p_by_residuals(const struct analysis *analysis);
/* Sets the interval and p from `est`, `se` and `df`. An error of at most EPSILON is none at all. */
void number_infer(struct number *number, double alpha, double epsilon);
void number_add_percentages(struct number *number, bool linear, double reference);
/* A sum whose weights add up to 1, in the metric's units. */
struct amount amount_of(const struct analysis *analysis, const struct number *level);

/* quantities.c: all of one part that comes before its verdicts. OUT has its data, metric and label, and is one of
 * PART_COUNT. It takes the targets of LEAD, unless that is NULL. */
bool quantities_find(struct analysis *out, size_t part_count, const struct analysis *lead, struct error *err);
/* Just enough, of the first metric, for sums of cells that were run. */
bool quantities_only_means(const struct dataset *data, struct analysis *out, struct error *err);
/* The margin, or 0 where there is none. */
double quantities_margin(const struct analysis *analysis);
/* failures.c: the levels that always fail, and the changes that failures follow. */
void failures_find(struct analysis *analysis);
/* conditions.c: each change's tree. */
void conditions_find(struct analysis *analysis);
/* The leaf for a cell with these levels of the other factors. */
const struct condition *conditions_leaf(const struct change *change, const uint16_t *levels);
/* orders.c: the declared, best and worst orders, Shapley credit and the smallest set. */
void orders_find(struct analysis *analysis);
/* The best order of the factors in SET alone, through cells that work; or NULL. */
const struct ladder *orders_best_of(const struct analysis *analysis, uint64_t set);
double orders_cost(const struct analysis *analysis, size_t factor);

/* verdicts.c */
void verdicts_give(struct analyses *analyses);
/* Sets `p_holm` of those that have a p, and returns how many they are. Reorders FAMILY. */
size_t verdicts_adjust(struct number **family, size_t count);

/* What follows the verdicts, in this order, each in the file of its name. */
void account_find(struct analysis *analysis);
void aliases_find(struct analysis *analysis); /* account_find calls it where no account is named */
void recommendation_find(struct analysis *analysis);
void commit_steps_find(struct analysis *analysis);
void flagged_find(struct analysis *analysis);
void passages_find(struct analysis *analysis);

#endif
