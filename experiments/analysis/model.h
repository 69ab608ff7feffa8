/* The regression models that stand in for cells that were not run. Private to this folder.
 *
 * The columns are the constant, then one for each change, then one for each pair of changes of different factors.
 * The model without pairs uses the same numbers for its columns, and stops before the pairs. */
#ifndef EXPERIMENTS_ANALYSIS_MODEL_H
#define EXPERIMENTS_ANALYSIS_MODEL_H

#include "experiments/analysis/dataset.h"
#include "experiments/analysis/numeric.h"

enum {
    MODEL_LONGEST_ROW = 1 + DATASET_MAX_FACTORS + DATASET_MAX_FACTORS * (DATASET_MAX_FACTORS - 1) / 2
};

struct columns {
    const struct dataset *data;
    struct level_order *orders; /* for each factor */
    size_t change_count, pair_count;
    size_t count;                                 /* in all; it counts the pairs only if `paired` */
    bool paired;                                  /* false if the pairs are too many */
    size_t first_change[DATASET_MAX_FACTORS + 1]; /* for each factor, and one beyond the last */
    size_t *first_pair;                           /* for each change: the column of its first pair with a later one */
};

/* The columns in which a cell has a 1, in rising order. */
struct model_row {
    uint16_t *columns;
    size_t count;
};

/* X'X for the rows X of the cells that were run, factored. */
struct model {
    size_t size, rank;
    size_t *pivots;     /* a permutation of the columns, with `rank` independent ones first */
    double *lower;      /* [i * size + j]: the Cholesky factor's row for pivots[i] */
    double *null_space; /* size - rank vectors, to each of which whatever can be estimated is orthogonal */
};

struct columns columns_of(struct arena *arena, const struct dataset *data);
/* The index, from 0, of a level that is not its factor's baseline. */
size_t columns_change(const struct columns *columns, size_t factor, size_t level);
/* STORAGE has room for MODEL_LONGEST_ROW. */
struct model_row columns_row(const struct columns *columns, const uint16_t *levels, uint16_t *storage);
struct model_row columns_keep_row(struct arena *arena, const struct columns *columns, const uint16_t *levels);
/* Adds to SUM, WEIGHT times the mean row of cells in which each change is on with the given independent chance. */
void columns_add_mean_row(const struct columns *columns, const double *chances, double weight, double *sum);

/* The sum of VECTOR's entries in the row's columns below SIZE, and the addition of WEIGHT to those entries. */
double model_row_dot(struct model_row row, const double *vector, size_t size);
void model_row_add(struct model_row row, double weight, double *vector, size_t size);

/* The model of the first SIZE columns. */
struct model *model_new(struct arena *arena, const struct model_row *rows, size_t row_count, size_t size);
/* Whether some weights u on the rows give X'u = WANTED, or X'u = PLUS - MINUS. */
bool model_reaches(const struct model *model, const double *wanted);
bool model_reaches_difference(const struct model *model, struct model_row plus, struct model_row minus);
/* A solution of X'X out = SIDE, for a side that the model reaches. */
void model_solve(const struct model *model, const double *side, double *out);

#endif
