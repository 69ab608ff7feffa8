#include "experiments/analysis/steadiness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "experiments/analysis/distribution.h"
#include "experiments/analysis/sample.h"

static const double LEAST_TREND = 0.05, TREND_ALPHA = 0.045;
static const double STALL = 0.5, STALL_SPREADS = 6;
static const double FEWEST_REQUESTS = 20; /* in a step; with fewer, one more or less would pass for a change */
static const double SETTLED = 0.01;

struct trend {
    double change; /* of the fitted line over all steps, as a share of the mean */
    double t;
};

static struct trend fit_trend(const double *rates, size_t count)
{
    double n = (double)count, mean = sample_mean(rates, count), products = 0, spread = n * (n * n - 1) / 12;
    for (size_t i = 0; i < count; i++)
        products += ((double)i - (n - 1) / 2) * (rates[i] - mean);
    double slope = products / spread, left = fmax(0, sample_squares(rates, count) - slope * products);
    double se = fmax(sqrt(left / (n - 2) / spread), 1e-9 * mean);
    return mean > 0 ? (struct trend){slope * n / mean, slope / se} : (struct trend){0};
}

/* The median, and in *SPREAD the median distance from it. */
static double median_of(const double *rates, size_t count, double *spread)
{
    double *sorted = memcpy(memory_new(count, sizeof *sorted), rates, count * sizeof *sorted);
    sample_sort(sorted, count);
    double median = sample_median(sorted, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = fabs(sorted[i] - median);
    sample_sort(sorted, count);
    *spread = sample_median(sorted, count);
    free(sorted);
    return median;
}

struct steadiness steadiness_judge(const double *rates, size_t count, double step_s)
{
    if (count < STEADINESS_FEWEST || !(sample_mean(rates, count) * step_s >= FEWEST_REQUESTS))
        return (struct steadiness){.state = STEADY};
    struct trend trend = fit_trend(rates, count);
    if (fabs(trend.change) >= LEAST_TREND && distribution_t_beyond(trend.t, (double)count - 2) < TREND_ALPHA)
        return (struct steadiness){trend.change > 0 ? UNSTEADY_RISING : UNSTEADY_FALLING, .change = trend.change};
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        least = rates[i] < rates[least] ? i : least;
    double spread, median = median_of(rates, count, &spread);
    if (median == 0 || (rates[least] < STALL * median && median - rates[least] > STALL_SPREADS * spread))
        return (struct steadiness){UNSTEADY_STALLED, median > 0 ? rates[least] / median - 1 : -1, least};
    return (struct steadiness){.state = STEADY};
}

bool steadiness_reached(const double *rates, size_t count)
{
    if (count < STEADINESS_FEWEST)
        return false;
    size_t recent = count / 2 > STEADINESS_FEWEST ? count / 2 : STEADINESS_FEWEST;
    struct trend trend = fit_trend(rates + count - recent, recent);
    return fabs(trend.change) < SETTLED || fabs(trend.t) < 1;
}
