/* X'X is singular for most designs, and which answers that spoils is the very question. So this is a Cholesky
 * factorisation that pivots and stops at the rank, where GSL's would go on to divide by 0. */
#include "experiments/analysis/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LARGEST_RESIDUAL = 1e-8;

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Only the part on and below the diagonal is filled. */
static double *cross_products(const struct model_row *rows, size_t row_count, size_t size)
{
    double *products = memory_new(size * size, sizeof *products);
    for (size_t r = 0; r < row_count; r++) {
        for (size_t i = 0; i < rows[r].count && rows[r].columns[i] < size; i++) {
            size_t column = rows[r].columns[i];
            model_row_add(rows[r], 1, products + column * size, column + 1);
        }
    }
    return products;
}

static void swap_places(struct model *model, size_t a, size_t b)
{
    size_t column = model->pivots[a];
    model->pivots[a] = model->pivots[b];
    model->pivots[b] = column;
    for (size_t j = 0; j < model->rank; j++) {
        double entry = model->lower[a * model->size + j];
        model->lower[a * model->size + j] = model->lower[b * model->size + j];
        model->lower[b * model->size + j] = entry;
    }
}

/* UNEXPLAINED holds, for each column, the part of its diagonal entry that the pivots so far do not account for. */
static void eliminate(struct model *model, const double *products, double *unexplained)
{
    size_t size = model->size, step = model->rank, pivot = model->pivots[step];
    double *pivot_row = model->lower + step * size;
    pivot_row[step] = sqrt(unexplained[pivot]);
    for (size_t i = step + 1; i < size; i++) {
        size_t column = model->pivots[i];
        double *row = model->lower + i * size;
        double product = column > pivot ? products[column * size + pivot] : products[pivot * size + column];
        row[step] = (product - dot(row, pivot_row, step)) / pivot_row[step];
        unexplained[column] -= row[step] * row[step];
    }
    model->rank++;
}

static void factor(struct model *model, const double *products, double negligible)
{
    double *unexplained = memory_new(model->size, sizeof *unexplained);
    for (size_t column = 0; column < model->size; column++) {
        model->pivots[column] = column;
        unexplained[column] = products[column * model->size + column];
    }
    while (model->rank < model->size) {
        size_t best = model->rank;
        for (size_t i = best + 1; i < model->size; i++)
            if (unexplained[model->pivots[i]] > unexplained[model->pivots[best]])
                best = i;
        if (unexplained[model->pivots[best]] <= negligible)
            break;
        swap_places(model, model->rank, best);
        eliminate(model, products, unexplained);
    }
    free(unexplained);
}

/* Solves L' x = Y, using up Y, and puts x in the pivots' columns of OUT. */
static void substitute_back(const struct model *model, double *y, double *out)
{
    for (size_t i = model->rank; i-- > 0;) {
        const double *row = model->lower + i * model->size;
        double x = out[model->pivots[i]] = y[i] / row[i];
        for (size_t j = 0; j < i; j++)
            y[j] -= row[j] * x;
    }
}

/* One vector for each dependent column. Its product with a right-hand side is that column's residual. */
static void find_null_space(struct arena *arena, struct model *model)
{
    size_t size = model->size;
    model->null_space = ARENA_NEW(arena, double, (size - model->rank) * size);
    for (size_t i = model->rank; i < size; i++) {
        double *vector = model->null_space + (i - model->rank) * size;
        vector[model->pivots[i]] = -1;
        substitute_back(model, model->lower + i * size, vector); /* nothing else reads that row */
    }
}

struct model *model_new(struct arena *arena, const struct model_row *rows, size_t row_count, size_t size)
{
    struct model *model = ARENA_NEW(arena, struct model, 1);
    model->size = size;
    model->pivots = ARENA_NEW(arena, size_t, size);
    model->lower = ARENA_NEW(arena, double, size *size);
    double *products = cross_products(rows, row_count, size);
    factor(model, products, 1e-10 * (double)row_count);
    free(products);
    find_null_space(arena, model);
    return model;
}

bool model_reaches(const struct model *model, const double *wanted)
{
    for (size_t i = 0; i < model->size - model->rank; i++)
        if (fabs(dot(model->null_space + i * model->size, wanted, model->size)) > LARGEST_RESIDUAL)
            return false;
    return true;
}

bool model_reaches_difference(const struct model *model, struct model_row plus, struct model_row minus)
{
    size_t size = model->size;
    for (size_t i = 0; i < size - model->rank; i++) {
        const double *vector = model->null_space + i * size;
        if (fabs(model_row_dot(plus, vector, size) - model_row_dot(minus, vector, size)) > LARGEST_RESIDUAL)
            return false;
    }
    return true;
}

void model_solve(const struct model *model, const double *side, double *out)
{
    double *y = memory_new(model->rank, sizeof *y);
    for (size_t i = 0; i < model->rank; i++) {
        const double *row = model->lower + i * model->size;
        y[i] = (side[model->pivots[i]] - dot(row, y, i)) / row[i];
    }
    memset(out, 0, model->size * sizeof *out);
    substitute_back(model, y, out);
    free(y);
}
