/* The frame of a chart with a row for each change: names on the left, numbers on the right, and an axis between them.
 * On a phone, names and numbers go above each row. */
#ifndef EXPERIMENTS_REPORT_CHARTS_ROWS_H
#define EXPERIMENTS_REPORT_CHARTS_ROWS_H

#include "experiments/report/charts/axis.h"

struct row {
    const char *name;
    const char *figure; /* its main number */
    const char *detail; /* under it, or NULL */
    bool strong;
    double y; /* the middle of its place on the plot: filled in */
};

/* Places AXIS, draws everything but the rows' marks, and moves on. CAPTION says what the axis measures. */
void rows_draw(struct svg *svg, struct row *rows, size_t count, struct axis *axis, const char *caption);

#endif
