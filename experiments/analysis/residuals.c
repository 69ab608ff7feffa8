/* What the residuals say about the trials. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/fit.h"
#include "experiments/analysis/sample.h"

enum {
    ENOUGH_TO_JUDGE = 10,
    SMALLEST_MODE = 3
};
static const double FAR_OUT = 5;            /* standard deviations */
static const double SD_PER_MEDIAN = 1.4826; /* of the absolute values of normal noise */

struct residuals {
    double *values; /* one for each observation */
    size_t count;
    double squares, df;
};

static struct residuals find_residuals(const struct fit *fit, const struct observations *seen)
{
    struct residuals residuals = {.values = memory_new(seen->count, sizeof(double)), .count = seen->count};
    for (size_t i = 0; i < seen->count; i++) {
        const struct observation *item = &seen->items[i];
        double drift = fit->rounds ? fit->drift[item->round] : 0;
        residuals.values[i] = item->z - fit->cells[fit->places[item->cell]].mean - drift;
        residuals.squares += residuals.values[i] * residuals.values[i];
    }
    residuals.df = (double)(seen->count - fit->count) - (fit->rounds ? (double)(fit->rounds - 1) : 0);
    return residuals;
}

static bool is_rounding(const struct fit *fit, double squares, size_t count)
{
    return sqrt(fmax(squares, 0) / (double)count) <= fit->epsilon;
}

static bool drifts(const struct fit *fit, const struct residuals *residuals)
{
    if (!fit->rounds || residuals->df < 1)
        return false;
    double explained = -residuals->squares, df = (double)(fit->rounds - 1);
    for (size_t place = 0; place < fit->count; place++)
        explained += fit->cells[place].variance * (double)(fit->cells[place].count - 1);
    if (is_rounding(fit, explained, residuals->count))
        return false;
    if (is_rounding(fit, residuals->squares, residuals->count))
        return true;
    return distribution_f_beyond(explained / df / (residuals->squares / residuals->df), df, residuals->df) < 0.01;
}

static void find_outliers(struct analysis *analysis, const struct fit *fit, const struct observations *seen,
                          const struct residuals *residuals)
{
    if (residuals->df < ENOUGH_TO_JUDGE)
        return;
    double *sizes = memory_new(residuals->count, sizeof *sizes);
    for (size_t i = 0; i < residuals->count; i++)
        sizes[i] = fabs(residuals->values[i]);
    sample_sort(sizes, residuals->count);
    double median = sample_median(sizes, residuals->count), largest = sizes[residuals->count - 1];
    free(sizes);
    if (median <= fit->epsilon)
        return;

    struct analysis_flags *flags = &analysis->flags;
    for (size_t i = 0; i < residuals->count; i++) {
        double residual = residuals->values[i];
        if (fabs(residual) <= FAR_OUT * SD_PER_MEDIAN * median)
            continue;
        flags->outlier = true;
        flags->outlier_count++;
        if (fabs(residual) < largest)
            continue;
        flags->outlier_row = seen->items[i].row;
    }
}

/* Sorts VALUES. */
static bool has_two_modes(double *values, size_t count, double epsilon)
{
    if (count < ENOUGH_TO_JUDGE)
        return false;
    sample_sort(values, count);
    size_t below = 1;
    for (size_t i = 2; i < count; i++)
        if (values[i] - values[i - 1] > values[below] - values[below - 1])
            below = i;
    if (below < SMALLEST_MODE || count - below < SMALLEST_MODE)
        return false;
    double gap = values[below] - values[below - 1];
    double squares = sample_squares(values, below) + sample_squares(values + below, count - below);
    return gap > epsilon && gap > FAR_OUT * sqrt(squares / (double)(count - 2));
}

/* Taking out a round's mean takes one cell's worth of noise with it. */
static void find_noise(struct fit *fit, const struct residuals *residuals)
{
    double cells = (double)fit->count, kept = fit->rounds && fit->count > 1 ? (cells - 1) / cells : 1;
    for (struct fitted_cell *cell = fit->cells; cell < fit->cells + fit->count; cell++) {
        for (size_t i = cell->first; cell->count > 1 && i < cell->first + cell->count; i++)
            cell->noise += residuals->values[i] * residuals->values[i] / (double)(cell->count - 1) / kept;
        if (residuals->df >= 1)
            fit->noise += residuals->squares / residuals->df / (double)cell->count / cells;
    }
    fit->noise_df = fmax(residuals->df, 0);
}

void residuals_inspect(struct analysis *analysis, struct fit *fit, const struct observations *seen)
{
    struct analysis_flags *flags = &analysis->flags;
    struct residuals residuals = find_residuals(fit, seen);
    find_noise(fit, &residuals);
    flags->drift = drifts(fit, &residuals);
    flags->exact = residuals.df >= 1 && is_rounding(fit, residuals.squares, residuals.count);
    find_outliers(analysis, fit, seen, &residuals);
    for (size_t place = 0; place < fit->count && !flags->bimodal; place++) {
        const struct fitted_cell *cell = &fit->cells[place];
        flags->bimodal = has_two_modes(residuals.values + cell->first, cell->count, fit->epsilon);
        flags->bimodal_cell = cell->cell;
    }
    free(residuals.values);
}
