/* Every number is a weighted sum of cell means. weights.c builds the weights, estimate.c turns them into a number,
 * and the other files only say which weights they want. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_ENGINE_H
#define EXPERIMENTS_ANALYSIS_ENGINE_H

#include "experiments/analysis/allowed.h"
#include "experiments/analysis/fit.h"

#include "experiments/analysis/rules.h"

struct weight {
    size_t place;
    double value;
};

enum {
    WEIGHTS_MAX_LISTED = 256 /* cells that were not run, in one sum */
};

/* The sum that is being built. There is one for each analysis, and weights_estimate empties it. */
struct weights {
    struct weight *run; /* each place at most once */
    size_t count;
    struct arena arena;
    struct model_sum missing; /* the cells that were not run, or with `whole` all of the sum */
    bool whole;
    double missing_size; /* the sum of the sizes of the weights of the cells that were not run */
    double squares;      /* about what the squares of its weights will add up to, or 0 for those that it has */
    bool vouched;        /* the cells bear on this very sum, even if they are too few to predict others */
};

struct engine {
    struct fit fit;
    size_t first_change[DATASET_MAX_FACTORS + 1]; /* for each factor, and one beyond the last */
    struct weights weights;
    struct additive *additive; /* once it is needed */

    bool *known[DATASET_MAX_FACTORS]; /* the levels of which the model can speak */
    bool predicts;                    /* the cells say enough of interactions for it */
    double combinations;              /* that are allowed */
    const uint16_t **not_run;         /* the levels of those that were not run, where they are few; else NULL */
    size_t not_run_count;
    uint16_t *levels; /* [factor * fit.count + place], since contrasts read it one factor at a time */
    double *limited;  /* [cell * limit_count + limit]: the mean of its metric */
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

/* weights.c */
void weights_prepare(const struct analysis *analysis);
/* No cell may be added twice to one sum. */
void weights_add_cell(const struct analysis *analysis, const uint16_t *levels, double value);
void weights_add_place(const struct analysis *analysis, size_t place, double value);
void weights_add_set(const struct analysis *analysis, uint64_t set, double value);
/* A whole sum, estimated at once. TERMS may repeat a set. WEAKEST is the last tier to try. */
struct number weights_of_sets(const struct analysis *analysis, const struct set_weight *terms, size_t count,
                              enum tier weakest);
/* The cell's place, or DATASET_NONE if it was not run. */
size_t engine_place(const struct analysis *analysis, const uint16_t *levels);
const uint16_t *engine_levels(const struct analysis *analysis, size_t place);
/* The index among the changes of a level that is not its factor's baseline. */
size_t engine_change(const struct analysis *analysis, size_t factor, size_t level);

/* prediction.c. Decides whether the model may predict, once `allowed` is known. */
void prediction_prepare(const struct analysis *analysis);
const struct model *prediction_model(const struct analysis *analysis);
/* Whether every level that a term is held to was run, or lies among numbers that were. */
bool prediction_knows(const struct analysis *analysis, struct model_sum sum);

/* estimate.c */
struct number weights_estimate(const struct analysis *analysis, enum tier weakest);
/* The model's number for SUM, whichever of its cells were run. */
struct number weights_predict(const struct analysis *analysis, struct model_sum sum);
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
/* predicted_conditions.c: the tree of a change that has too few comparisons, from the model. */
void predicted_conditions_find(struct analysis *analysis, struct change *change);
/* Adds OWN to a condition's sets. A later split on a factor only narrows an earlier one. */
void conditions_narrow(struct arena *arena, struct condition *condition, const struct level_set *own, size_t count);
/* Sets what `main` leaves to be said of the other leaves. */
void conditions_describe_rest(const struct analysis *analysis, struct conditions *conditions);
/* The leaf for a cell with these levels of the other factors. */
const struct condition *conditions_leaf(const struct change *change, const uint16_t *levels);
/* pairs.c */
void pairs_find(struct analysis *analysis);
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
void shapes_find(struct analysis *analysis);
void recommendation_find(struct analysis *analysis);
void commit_steps_find(struct analysis *analysis);
void flagged_find(struct analysis *analysis);
void bottleneck_gains_find(struct analysis *analysis);

/* limits.c */
void limits_average(const struct analysis *analysis);
bool limits_kept(const struct analysis *analysis, const uint16_t *levels);
/* confirmation.c: a search's choice, from the trials that were run for it afresh. It sets the reference too. */
void confirmation_find(struct analysis *analysis);
/* pruning.c: the recommendation where cells are so scattered that only the model can compare them. */
void pruning_recommend(struct analysis *analysis);

#endif
