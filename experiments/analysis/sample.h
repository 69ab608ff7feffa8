/* Plain statistics of a list of numbers. */
#ifndef EXPERIMENTS_ANALYSIS_SAMPLE_H
#define EXPERIMENTS_ANALYSIS_SAMPLE_H

#include <stddef.h>

void sample_sort(double *values, size_t count);

/* Fills ORDER with the indexes of VALUES, from that of the greatest to that of the least. Equal ones keep their order.
 */
void sample_order_falling(const double *values, size_t count, size_t *order);
/* COUNT is at least 1 for these. */
double sample_median(const double *sorted, size_t count);
double sample_mean(const double *values, size_t count);
/* The sum of the squared distances from the mean. */
double sample_squares(const double *values, size_t count);

#endif
