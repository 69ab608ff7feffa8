/* The kernel's scales, as the likeliest under log-normal priors. Each parameter is in standard deviations of its prior.
 * A factor's rate in a part is the product of three: the part's, the factor's, and its own. So a factor that matters in
 * one part is expected to matter in the other. */
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_linalg.h>
#include <nlopt.h>
#include <string.h>

#include "experiments/model/kernel.h"

enum parameter {
    SIZES,
    RATES = SIZES + PART_COUNT,
    NOISE = RATES + PART_CELL,
    DRIFT,
    DRIFT_TIME,
    GROUPS,
    BY_FACTOR = GROUPS + MODEL_GROUPINGS, /* then the factor's, and its own in each part */
    EACH_FACTOR = 1 + PART_CELL,
};

enum {
    MAX_STEPS = 50,
    MAX_STEPS_FROM_A_START = 8,
};

/* The priors: a median, and a width in logarithms. */
static const double SIZE_MEDIANS[PART_COUNT] = {4, 0.15, 0.003}, SIZE_WIDTHS[PART_COUNT] = {1, 1, 1.5};
static const double RATE_SUMS[PART_CELL] = {0.4, 3}, RATE_WIDTH = 0.7;
static const double FACTOR_WIDTH = 1.4, FACTOR_DF = 3, OWN_WIDTH = 0.7;
static const double ORDERED_RATE = 4; /* times that of a switch */
static const double NOISE_WIDTH = 2, SHIFT_SHARE = 0.25, SHIFT_WIDTH = 2, DRIFT_TRIALS = 50, DRIFT_TIME_WIDTH = 1;

struct likelihood {
    const struct model_request *request;
    bool grouped[MODEL_GROUPINGS]; /* there is more than one group */
    size_t pair_count;             /* of points: (1, 0), (2, 0), (2, 1)... */
    double *distances[PART_CELL];  /* [pair * factor_count + factor] */
    bool *same_cell;
    /* For the parameters in hand. */
    double *parts[PART_CELL], *drifts; /* of each pair */
    double *matrix, *values, *coefficients;
    double least, *best;
};

size_t likelihood_parameter_count(size_t factor_count)
{
    return BY_FACTOR + EACH_FACTOR * factor_count;
}

static struct scales scales_of(const struct likelihood *self, const double *x)
{
    const struct model_request *request = self->request;
    struct scales scales = {.noise = self->request->usual_noise * exp(NOISE_WIDTH * x[NOISE]),
                            .drift_time = DRIFT_TRIALS * exp(DRIFT_TIME_WIDTH * x[DRIFT_TIME])};
    for (enum part part = 0; part < PART_COUNT; part++)
        scales.sizes[part] = SIZE_MEDIANS[part] * exp(SIZE_WIDTHS[part] * x[SIZES + part]);
    for (size_t f = 0; f < request->factor_count; f++) {
        const double *own = x + BY_FACTOR + EACH_FACTOR * f;
        double usual = (request->factors[f].ordered ? ORDERED_RATE : 1) / (double)request->factor_count;
        for (enum part part = 0; part < PART_CELL; part++)
            scales.rates[part][f] =
                RATE_SUMS[part] * usual *
                exp(RATE_WIDTH * x[RATES + part] + FACTOR_WIDTH * own[0] + OWN_WIDTH * own[1 + part]);
    }
    double shift = SHIFT_SHARE * self->request->usual_noise;
    scales.drift = request->trials ? shift * exp(SHIFT_WIDTH * x[DRIFT]) : 0;
    for (size_t g = 0; g < MODEL_GROUPINGS; g++)
        scales.groups[g] = self->grouped[g] ? shift * exp(SHIFT_WIDTH * x[GROUPS + g]) : 0;
    return scales;
}

static double noise_of(const struct likelihood *self, const struct scales *scales, size_t point)
{
    return self->request->points[point].noise * (self->request->usual_noise > 0 ? scales->noise : 1);
}

static void fill_matrix(struct likelihood *self, const struct scales *scales)
{
    const struct model_request *request = self->request;
    const struct model_point *points = request->points;
    size_t count = request->point_count, pair = 0;
    int factors = (int)request->factor_count;
    double own = KERNEL_CONSTANT + KERNEL_FLOOR + scales->drift + scales->groups[0] + scales->groups[1];
    for (enum part part = 0; part < PART_COUNT; part++)
        own += scales->sizes[part];
    for (enum part part = 0; part < PART_CELL; part++)
        cblas_dgemv(CblasRowMajor, CblasNoTrans, (int)self->pair_count, factors, -1, self->distances[part], factors,
                    scales->rates[part], 1, 0, self->parts[part], 1);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++, pair++) {
            double sum = KERNEL_CONSTANT + (self->same_cell[pair] ? scales->sizes[PART_CELL] : 0);
            for (enum part part = 0; part < PART_CELL; part++)
                sum += self->parts[part][pair] = scales->sizes[part] * exp(self->parts[part][pair]);
            if (request->trials)
                sum += self->drifts[pair] = kernel_shared_drift(scales, &points[i], &points[j]);
            for (size_t g = 0; g < MODEL_GROUPINGS; g++)
                sum += points[i].groups[g] == points[j].groups[g] ? scales->groups[g] : 0;
            self->matrix[i * count + j] = sum;
        }
        self->matrix[i * count + i] = own + noise_of(self, scales, i);
    }
}

/* By the logarithm of each scale. `matrix` holds the inverse, and `parts` is used up. */
static struct scales find_slopes(struct likelihood *self, const struct scales *scales)
{
    const struct model_request *request = self->request;
    const struct model_point *points = request->points;
    size_t count = request->point_count, pair = 0;
    struct scales slopes = {0};
    double diagonal = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++, pair++) {
            double pull = self->matrix[i * count + j] - self->coefficients[i] * self->coefficients[j];
            for (enum part part = 0; part < PART_CELL; part++)
                slopes.sizes[part] += self->parts[part][pair] *= pull;
            slopes.sizes[PART_CELL] += self->same_cell[pair] ? pull * scales->sizes[PART_CELL] : 0;
            slopes.drift += pull * self->drifts[pair];
            slopes.drift_time += pull * self->drifts[pair] * fabs(points[i].time - points[j].time) / scales->drift_time;
            for (size_t g = 0; g < MODEL_GROUPINGS; g++)
                slopes.groups[g] += points[i].groups[g] == points[j].groups[g] ? pull * scales->groups[g] : 0;
        }
        double pull = (self->matrix[i * count + i] - self->coefficients[i] * self->coefficients[i]) / 2;
        diagonal += pull;
        slopes.noise += self->request->usual_noise > 0 ? pull * noise_of(self, scales, i) : 0;
    }
    for (enum part part = 0; part < PART_COUNT; part++)
        slopes.sizes[part] += diagonal * scales->sizes[part];
    slopes.drift += diagonal * scales->drift;
    for (size_t g = 0; g < MODEL_GROUPINGS; g++)
        slopes.groups[g] += diagonal * scales->groups[g];
    int factors = (int)request->factor_count;
    for (enum part part = 0; part < PART_CELL; part++) {
        cblas_dgemv(CblasRowMajor, CblasTrans, (int)self->pair_count, factors, -1, self->distances[part], factors,
                    self->parts[part], 1, 0, slopes.rates[part], 1);
        for (int f = 0; f < factors; f++)
            slopes.rates[part][f] *= scales->rates[part][f];
    }
    return slopes;
}

static void add_slopes(const struct scales *slopes, size_t factor_count, double *gradient)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        gradient[SIZES + part] += SIZE_WIDTHS[part] * slopes->sizes[part];
    for (size_t f = 0; f < factor_count; f++) {
        double *own = gradient + BY_FACTOR + EACH_FACTOR * f;
        for (enum part part = 0; part < PART_CELL; part++) {
            gradient[RATES + part] += RATE_WIDTH * slopes->rates[part][f];
            own[0] += FACTOR_WIDTH * slopes->rates[part][f];
            own[1 + part] += OWN_WIDTH * slopes->rates[part][f];
        }
    }
    gradient[NOISE] += NOISE_WIDTH * slopes->noise;
    gradient[DRIFT] += SHIFT_WIDTH * slopes->drift;
    gradient[DRIFT_TIME] += DRIFT_TIME_WIDTH * slopes->drift_time;
    for (size_t g = 0; g < MODEL_GROUPINGS; g++)
        gradient[GROUPS + g] += SHIFT_WIDTH * slopes->groups[g];
}

/* A factor's rate has the long tails of Student's t, since a few knobs often matter far more than all the rest. */
static double cost_of_priors(const double *x, size_t size, double *gradient)
{
    double cost = 0;
    for (size_t i = 0; i < size; i++) {
        bool of_factor = i >= BY_FACTOR && (i - BY_FACTOR) % EACH_FACTOR == 0;
        cost += of_factor ? (FACTOR_DF + 1) / 2 * log1p(x[i] * x[i] / FACTOR_DF) : x[i] * x[i] / 2;
        gradient[i] = of_factor ? (FACTOR_DF + 1) * x[i] / (FACTOR_DF + x[i] * x[i]) : x[i];
    }
    return cost;
}

/* Minus the logarithm of the posterior, for each point, so that the optimiser's first step has a sane length. */
static double cost_of(unsigned size, const double *x, double *gradient, void *context)
{
    struct likelihood *self = context;
    size_t count = self->request->point_count;
    struct scales scales = scales_of(self, x);
    fill_matrix(self, &scales);
    gsl_matrix_view matrix = gsl_matrix_view_array(self->matrix, count, count);
    gsl_vector_view values = gsl_vector_view_array(self->values, count);
    gsl_vector_view coefficients = gsl_vector_view_array(self->coefficients, count);
    double cost = cost_of_priors(x, size, gradient), scale = 1 / sqrt((double)count);
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != GSL_SUCCESS)
        return HUGE_VAL;
    gsl_linalg_cholesky_solve(&matrix.matrix, &values.vector, &coefficients.vector);
    for (size_t i = 0; i < count; i++)
        cost += self->values[i] * self->coefficients[i] / 2 + log(self->matrix[i * count + i]);
    gsl_linalg_cholesky_invert(&matrix.matrix);
    struct scales slopes = find_slopes(self, &scales);
    add_slopes(&slopes, self->request->factor_count, gradient);
    cblas_dscal((int)size, scale, gradient, 1);
    if (cost < self->least) {
        self->least = cost;
        memcpy(self->best, x, size * sizeof *x);
    }
    return scale * cost;
}

static void measure_distances(struct arena *arena, struct likelihood *self)
{
    const struct model_request *request = self->request;
    const struct model_point *points = request->points;
    size_t width = request->factor_count, pair = 0;
    self->same_cell = ARENA_NEW(arena, bool, self->pair_count);
    for (enum part part = 0; part < PART_CELL; part++)
        self->distances[part] = ARENA_NEW(arena, double, self->pair_count *width);
    for (size_t i = 0; i < request->point_count; i++) {
        for (size_t j = 0; j < i; j++, pair++) {
            self->same_cell[pair] = !memcmp(points[i].levels, points[j].levels, width * sizeof *points->levels);
            for (size_t f = 0; f < width; f++) {
                const struct model_factor *factor = &request->factors[f];
                size_t steps = (size_t)abs(factor->ranks[points[i].levels[f]] - factor->ranks[points[j].levels[f]]);
                for (enum part part = 0; part < PART_CELL; part++)
                    self->distances[part][pair * width + f] = kernel_distance(factor, part, steps);
            }
        }
        for (size_t g = 0; g < MODEL_GROUPINGS; g++)
            self->grouped[g] |= points[i].groups[g] != points->groups[g];
    }
}

struct scales likelihood_maximise(const struct model_request *request, double *parameters)
{
    static const double FURTHEST = 5, CLOSE_ENOUGH = 0.02;
    struct arena arena = {0};
    size_t count = request->point_count, size = likelihood_parameter_count(request->factor_count);
    struct likelihood self = {request, .pair_count = count * (count - 1) / 2, .least = INFINITY, .best = parameters};
    measure_distances(&arena, &self);
    for (enum part part = 0; part < PART_CELL; part++)
        self.parts[part] = ARENA_NEW(&arena, double, self.pair_count);
    self.drifts = ARENA_NEW(&arena, double, self.pair_count);
    self.matrix = ARENA_NEW(&arena, double, count *count);
    self.values = ARENA_NEW(&arena, double, count);
    self.coefficients = ARENA_NEW(&arena, double, count);
    for (size_t i = 0; i < count; i++)
        self.values[i] = request->points[i].value;
    double *x = ARENA_NEW(&arena, double, size), cost;
    if (request->start)
        memcpy(x, request->start, size * sizeof *x);
    memcpy(parameters, x, size * sizeof *x);

    nlopt_opt optimiser = nlopt_create(NLOPT_LD_LBFGS, (unsigned)size);
    nlopt_set_min_objective(optimiser, cost_of, &self);
    nlopt_set_lower_bounds1(optimiser, -FURTHEST);
    nlopt_set_upper_bounds1(optimiser, FURTHEST);
    nlopt_set_vector_storage(optimiser, 10);
    nlopt_set_ftol_abs(optimiser, CLOSE_ENOUGH / sqrt((double)count));
    nlopt_set_maxeval(optimiser, request->start ? MAX_STEPS_FROM_A_START : MAX_STEPS);
    nlopt_optimize(optimiser, x, &cost); /* however it ends, the best that it met is kept */
    nlopt_destroy(optimiser);
    struct scales scales = scales_of(&self, parameters);
    arena_release(&arena);
    return scales;
}
