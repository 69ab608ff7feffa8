/* A metric second by second, through a trial's measured window. */
#ifndef STORE_ROWS_SERIES_H
#define STORE_ROWS_SERIES_H

#include "base/arena.h"

struct store_series {
    const char *host, *metric;
    size_t step_s;  /* the seconds that each value is the mean of */
    double *values; /* NAN where there is none; a count is given for one second */
    size_t count;
};

/* The step, a power of two, that gives a window of this length 128 values at most; and how many it gives. */
size_t store_series_step(double window_s);
size_t store_series_points(double window_s);
/* Doubles the steps of a trial's series until they are small enough to store. */
void store_series_thin(struct store_series *all, size_t count);

#endif
