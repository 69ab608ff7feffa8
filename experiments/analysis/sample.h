/* Plain statistics of a list of numbers. */
#ifndef EXPERIMENTS_ANALYSIS_SAMPLE_H
#define EXPERIMENTS_ANALYSIS_SAMPLE_H

#include <stddef.h>

void sample_sort(double *values, size_t count);
/* COUNT is at least 1 for these. */
double sample_median(const double *sorted, size_t count);
double sample_mean(const double *values, size_t count);
/* The sum of the squared distances from the mean. */
double sample_squares(const double *values, size_t count);

#endif
