/* What a model says of sums and cells. */
#include <gsl/gsl_cblas.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/model/kernel.h"

static double value_of(const struct kernel *kernel, const double *covariances, double weight)
{
    return weight * kernel->centre +
           kernel->spread * cblas_ddot((int)kernel->count, covariances, 1, kernel->coefficients, 1);
}

double model_cell_value(const struct model *model, const uint16_t *levels)
{
    const struct kernel *kernel = model->kernel;
    double *row = memory_new(kernel->count, sizeof *row);
    kernel_row(kernel, levels, kernel->points, kernel->count, row);
    double value = value_of(kernel, row, 1);
    free(row);
    return value;
}

double model_sum_value(const struct model *model, struct model_sum sum)
{
    struct arena scratch = {0};
    double *row = ARENA_NEW(&scratch, double, model->count);
    sum_covariances(sum_tabulate(&scratch, model->kernel, sum), model->kernel->points, row);
    double value = value_of(model->kernel, row, sum_weight(sum));
    arena_release(&scratch);
    return value;
}

/* The values were centred on their own mean, which has its share in the weights. */
static void finish_weights(const struct kernel *kernel, double weight, const double *row, double *weights)
{
    for (size_t i = 0; i < kernel->count; i++)
        weight -= row[i];
    for (size_t i = 0; i < kernel->count; i++)
        weights[i] = row[i] + weight / (double)kernel->count;
}

struct model_estimate model_estimate(const struct model *model, struct model_sum sum, double *weights)
{
    const struct kernel *kernel = model->kernel;
    struct arena scratch = {0};
    int count = (int)kernel->count;
    double *row = ARENA_NEW(&scratch, double, kernel->count), unit = kernel->spread * kernel->spread, noise = 0;
    const struct tabulated_sum *tabulated = sum_tabulate(&scratch, kernel, sum);
    sum_covariances(tabulated, kernel->points, row);
    double value = value_of(kernel, row, sum_weight(sum));
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, count, kernel->lower, count, row, 1);
    double variance = fmax(sum_variance(tabulated) - cblas_ddot(count, row, 1, row, 1), 0);
    if (weights) {
        cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, count, kernel->lower, count, row, 1);
        for (int i = 0; i < count; i++)
            noise += row[i] * row[i] * kernel->noises[i];
        finish_weights(kernel, sum_weight(sum), row, weights);
    }
    arena_release(&scratch);
    return (struct model_estimate){value, unit * kernel->widening * variance,
                                   unit * fmax(kernel->widening * variance - noise, 0)};
}

struct model_belief model_believe(struct arena *arena, const struct model *model, const uint16_t *const *cells,
                                  size_t cell_count, const struct model_sum *sums, size_t sum_count, bool covariances)
{
    const struct kernel *kernel = model->kernel;
    struct arena scratch = {0};
    size_t count = cell_count + sum_count, points = kernel->count;
    struct model_belief belief = {cell_count, count, ARENA_NEW(arena, double, count), ARENA_NEW(arena, double, count),
                                  covariances ? ARENA_NEW(arena, double, cell_count *count) : NULL};
    const struct cell_list *list = covariances ? kernel_list(&scratch, kernel, cells, cell_count) : NULL;
    double *rows = ARENA_NEW(&scratch, double, count *points), *column = ARENA_NEW(&scratch, double, cell_count);
    double unit = kernel->spread * kernel->spread, own = KERNEL_CONSTANT;
    for (enum part part = 0; part < PART_COUNT; part++)
        own += kernel->scales.sizes[part];
    for (size_t i = 0; i < cell_count; i++) {
        kernel_row(kernel, cells[i], kernel->points, points, rows + i * points);
        belief.values[i] = value_of(kernel, rows + i * points, 1);
        belief.variances[i] = own;
        if (list)
            kernel_row(kernel, cells[i], list, cell_count, belief.covariances + i * count);
    }
    for (size_t i = cell_count; i < count; i++) {
        const struct tabulated_sum *sum = sum_tabulate(&scratch, kernel, sums[i - cell_count]);
        sum_covariances(sum, kernel->points, rows + i * points);
        belief.values[i] = value_of(kernel, rows + i * points, sum_weight(sums[i - cell_count]));
        belief.variances[i] = sum_variance(sum);
        if (!list)
            continue;
        sum_covariances(sum, list, column);
        cblas_dcopy((int)cell_count, column, 1, belief.covariances + i, (int)count);
    }
    int width = (int)points;
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, (int)count, width, 1, kernel->lower,
                width, rows, width);
    for (size_t i = 0; i < count; i++)
        belief.variances[i] =
            unit * fmax(belief.variances[i] - cblas_ddot(width, rows + i * points, 1, rows + i * points, 1), 1e-12);
    if (list)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)cell_count, (int)count, width, -unit, rows, width,
                    rows, width, unit, belief.covariances, (int)count);
    arena_release(&scratch);
    return belief;
}

void model_belief_suppose(struct model_belief *belief, size_t cell, double noise)
{
    size_t count = belief->count;
    double *row = memory_new(count, sizeof *row), total = belief->variances[cell] + noise;
    memcpy(row, belief->covariances + cell * count, count * sizeof *row);
    cblas_dger(CblasRowMajor, (int)belief->cell_count, (int)count, -1 / total, row, 1, row, 1, belief->covariances,
               (int)count);
    for (size_t i = 0; i < count; i++)
        belief->variances[i] = fmax(belief->variances[i] - row[i] * row[i] / total, 1e-9 * belief->variances[i]);
    free(row);
}
