/* Means with intervals for any metric of a record, and the cells that they belong to.
 * Cells and rows are those of the write-up's whole data set, which has the context factors too. */
#ifndef EXPERIMENTS_REPORT_CURVES_MEANS_H
#define EXPERIMENTS_REPORT_CURVES_MEANS_H

#include "experiments/report/writeup.h"

struct round_value {
    size_t round; /* 0 if there are none */
    double value;
};

/* The mean of the rounds' means, geometric if GEOMETRIC and all are above 0. Values that are not finite are passed
 * over. Reorders SEEN. */
struct interval means_of(const struct dataset *data, struct round_value *seen, size_t count, bool geometric);
/* For each cell, from VALUES, which has one for each row. */
struct interval *means_of_cells(const struct dataset *data, const double *values);
/* Likewise for one of the record's metrics. They are all NAN if it has no such metric. */
bool means_of_metric(const struct writeup *writeup, const char *metric, struct interval **means, struct error *err);
/* "95% intervals from each cell's own rounds", or that there are none; and the same under a table. */
const char *means_basis(const struct writeup *writeup);
void means_note(const struct writeup *writeup, struct table *table);

#endif
