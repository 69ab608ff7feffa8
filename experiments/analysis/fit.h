/* From trials to cell means, with what is needed for the error of any weighted sum of them. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_FIT_H
#define EXPERIMENTS_ANALYSIS_FIT_H

#include "experiments/analysis/analysis.h"

/* A valid trial on the analysis scale; under by_round, the mean of a cell's trials in one round. */
struct observation {
    uint32_t cell, round;
    size_t row; /* of several, the one that lies furthest out */
    double z;
};

/* Sorted by cell, then by round. */
struct observations {
    struct observation *items;
    size_t count;
};

/* A cell that counts as run. Its index among these is its place. */
struct fitted_cell {
    size_t cell;
    size_t first, count; /* its observations */
    double mean, variance;
    double noise; /* the variance of one observation, without the rounds' drift; 0 if there is only one */
};

struct fit {
    struct fitted_cell *cells;
    size_t count;
    size_t *places; /* for each cell of the data set, or DATASET_NONE */
    double epsilon; /* anything smaller is rounding */

    /* The variance of a cell's mean, on average, and its degrees of freedom; 0 if nothing was repeated. */
    double noise, noise_df;

    /* by_round and residuals */
    size_t rounds;
    size_t *layouts; /* each round's, from 0; NULL unless some rounds share one */
    double *drift;   /* each round's own level; they add up to 0 */
    double *shifts;  /* [place * rounds + round]: how far the cell's mean moves when that round is left out */

    /* pooled, lenth and model */
    double variance, df;

    const struct model *model; /* of the trials under that method; else of the cells, once it is needed */
};

/* Also fills the method, the counts, the flags, and the summaries but for their means. */
bool fit_cells(struct analysis *analysis, struct fit *fit, struct error *err);

/* rounds.c. If two or more rounds are not short, reduces SEEN to one observation for each cell in each of them,
 * numbers them from 0 and returns how many they are. Otherwise returns 0, and SEEN is as it was. */
size_t rounds_keep_whole(struct observations *seen, struct analysis_flags *flags);
/* reuse.c. Shifts the reused observations of each round by how far its cells that were measured again have moved. */
void reuse_correct(struct analysis *analysis, struct observations *seen);
/* jackknife.c. Corrects the means for drift, and fills `drift` and `shifts`. */
void jackknife_rounds(struct arena *arena, struct fit *fit, const struct observations *seen);
/* residuals.c. Looks at the residuals for each cell's noise, and for drift, outliers and two modes. */
void residuals_inspect(struct analysis *analysis, struct fit *fit, const struct observations *seen);
/* run_order.c. Looks at the order of the rows for shared boots and for one order in every round. */
void run_order_inspect(const struct dataset *data, struct analysis_flags *flags);

#endif
