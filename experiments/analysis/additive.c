/* X'X is singular for most designs, and which answers that spoils is the very question. So this is a Cholesky
 * factorisation that pivots and stops at the rank, where GSL's would go on to divide by 0. */
#include "experiments/analysis/additive.h"

#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/engine.h"

static const double LARGEST_RESIDUAL = 1e-8;

/* X'X for the rows X of the cells that were run, factored. */
struct additive {
    const struct analysis *analysis;
    size_t size, rank;
    size_t *pivots;     /* a permutation of the columns, with `rank` independent ones first */
    double *lower;      /* [i * size + j]: the Cholesky factor's row for pivots[i] */
    double *null_space; /* size - rank vectors, to each of which whatever can be estimated is orthogonal */
    double *coefficients;
};

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Those in which a cell has a 1, in rising order. */
static size_t columns_at(const struct analysis *analysis, size_t place, size_t *columns)
{
    const uint16_t *levels = engine_levels(analysis, place);
    size_t count = 0;
    columns[count++] = 0;
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        if (levels[f] != analysis->data->factors[f].baseline)
            columns[count++] = 1 + engine_change(analysis, f, levels[f]);
    return count;
}

static void swap_places(struct additive *model, size_t a, size_t b)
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
static void eliminate(struct additive *model, const double *products, double *unexplained)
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

static void factor(struct additive *model, const double *products, double negligible)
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
static void substitute_back(const struct additive *model, double *y, double *out)
{
    for (size_t i = model->rank; i-- > 0;) {
        const double *row = model->lower + i * model->size;
        double x = out[model->pivots[i]] = y[i] / row[i];
        for (size_t j = 0; j < i; j++)
            y[j] -= row[j] * x;
    }
}

/* One vector for each dependent column. Its product with a right-hand side is that column's residual. */
static void find_null_space(struct arena *arena, struct additive *model)
{
    size_t size = model->size;
    model->null_space = ARENA_NEW(arena, double, (size - model->rank) * size);
    for (size_t i = model->rank; i < size; i++) {
        double *vector = model->null_space + (i - model->rank) * size;
        vector[model->pivots[i]] = -1;
        substitute_back(model, model->lower + i * size, vector); /* nothing else reads that row */
    }
}

static void solve(const struct additive *model, const double *side, double *out)
{
    double *y = memory_new(model->rank, sizeof *y);
    for (size_t i = 0; i < model->rank; i++) {
        const double *row = model->lower + i * model->size;
        y[i] = (side[model->pivots[i]] - dot(row, y, i)) / row[i];
    }
    substitute_back(model, y, out);
    free(y);
}

struct additive *additive_fit(const struct analysis *analysis)
{
    struct arena *arena = analysis->data->arena;
    const struct fit *fit = &analysis->engine->fit;
    size_t size = 1 + analysis->engine->first_change[analysis->data->factor_count], columns[1 + DATASET_MAX_FACTORS];
    struct additive *model = ARENA_NEW(arena, struct additive, 1);
    *model = (struct additive){analysis, size, .pivots = ARENA_NEW(arena, size_t, size),
                               .lower = ARENA_NEW(arena, double, size *size),
                               .coefficients = ARENA_NEW(arena, double, size)};
    double *products = memory_new(size * size, sizeof *products), *side = memory_new(size, sizeof *side);
    for (size_t place = 0; place < fit->count; place++) {
        size_t count = columns_at(analysis, place, columns);
        for (size_t i = 0; i < count; i++) {
            side[columns[i]] += fit->cells[place].mean;
            for (size_t j = 0; j <= i; j++) /* on and below the diagonal */
                products[columns[i] * size + columns[j]]++;
        }
    }
    factor(model, products, 1e-10 * (double)fit->count);
    find_null_space(arena, model);
    solve(model, side, model->coefficients);
    free(side);
    free(products);
    return model;
}

static void add_mix(const struct analysis *analysis, struct model_mix mix, double weight, double *row)
{
    for (size_t i = 0; i < mix.count; i++) {
        size_t level = mix.levels ? mix.levels[i] : i;
        if (level != analysis->data->factors[mix.factor].baseline)
            row[1 + engine_change(analysis, mix.factor, level)] +=
                weight * (mix.weights ? mix.weights[i] : 1 / (double)mix.count);
    }
}

/* The sum of the cells' rows, to be freed; or NULL if no weights on the rows of those that were run give it. */
static double *row_of(const struct additive *model, struct model_sum sum)
{
    const struct dataset *data = model->analysis->data;
    double *row = memory_new(model->size, sizeof *row);
    for (const struct model_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        uint64_t held = 0;
        row[0] += term->weight;
        for (size_t m = 0; m < term->count; m++) {
            add_mix(model->analysis, term->mixes[m], term->weight, row);
            held |= set_of(term->mixes[m].factor);
        }
        for (size_t f = 0; f < data->factor_count; f++)
            if (!set_has(held, f))
                add_mix(model->analysis, (struct model_mix){f, .count = data->factors[f].level_count}, term->weight,
                        row);
    }
    for (size_t i = 0; i < model->size - model->rank; i++) {
        if (fabs(dot(model->null_space + i * model->size, row, model->size)) > LARGEST_RESIDUAL) {
            free(row);
            return NULL;
        }
    }
    return row;
}

bool additive_weights(const struct additive *model, struct model_sum sum, double *weights)
{
    double *row = row_of(model, sum);
    if (!row)
        return false;
    double *solution = memory_new(model->size, sizeof *solution);
    solve(model, row, solution);
    size_t columns[1 + DATASET_MAX_FACTORS];
    for (size_t place = 0; place < model->analysis->engine->fit.count; place++)
        for (size_t i = columns_at(model->analysis, place, columns); i-- > 0;)
            weights[place] += solution[columns[i]];
    free(solution);
    free(row);
    return true;
}

double additive_value(const struct additive *model, struct model_sum sum)
{
    double *row = row_of(model, sum), value = row ? dot(row, model->coefficients, model->size) : NAN;
    free(row);
    return value;
}
