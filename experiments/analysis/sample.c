#include "experiments/analysis/sample.h"

#include <stdlib.h>

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void sample_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
}

static int greater_first(const void *left, const void *right, void *values)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = by_value((const double *)values + b, (const double *)values + a);
    return order ? order : (a > b) - (a < b);
}

void sample_order_falling(const double *values, size_t count, size_t *order)
{
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, greater_first, (void *)values);
}

double sample_median(const double *sorted, size_t count)
{
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* Measured from the first value, so that equal values give exactly that value however many they are. */
double sample_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

double sample_squares(const double *values, size_t count)
{
    double mean = sample_mean(values, count), sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return sum;
}
