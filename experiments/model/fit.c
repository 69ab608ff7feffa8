/* From points to a model: its scales, the stalls among the points, and how well it predicts each cell from the rest. */
#include <gsl/gsl_cblas.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "experiments/model/kernel.h"

/* The time grows with the cube of these. */
enum {
    MAX_CELLS = 1024,
    MAX_TRIALS = 2048,
    MAX_FOR_SCALES = 256,
    FEWEST_REPEATS = 6, /* trials of cells that have another */
};
static const double STALL = 3; /* standard deviations from what the other points predict */

struct fitting {
    struct arena *arena, scratch;
    struct model_request request; /* with the points that are used, standardised, in a random order */
    struct model_point *points;
    struct model *model;
    struct kernel *kernel;
    double *inverse;
    const uint16_t **cells;
};

static void choose_points(struct fitting *self, const struct model_request *request)
{
    size_t all = request->point_count, most = request->trials ? MAX_TRIALS : MAX_CELLS, count = all < most ? all : most;
    size_t *indexes = ARENA_NEW(self->arena, size_t, all);
    double centre = 0, squares = 0;
    for (size_t i = 0; i < all; i++) {
        indexes[i] = i;
        centre += request->points[i].value / (double)all;
    }
    for (size_t i = 0; i < all; i++)
        squares += pow(request->points[i].value - centre, 2) / (double)all;
    if (all > MAX_FOR_SCALES)
        random_shuffle(&(struct random){1}, indexes, all);
    double variance = fmax(fmax(squares, request->usual_noise), 1e-24 * (1 + centre * centre));
    self->points = ARENA_NEW(&self->scratch, struct model_point, count);
    for (size_t i = 0; i < count; i++) {
        self->points[i] = request->points[indexes[i]];
        self->points[i].value = (self->points[i].value - centre) / sqrt(variance);
        self->points[i].noise /= request->usual_noise > 0 ? 1 : variance;
    }
    self->request = *request;
    self->request.points = self->points;
    self->request.point_count = self->model->count = self->kernel->count = count;
    self->request.usual_noise /= variance;
    self->model->indexes = indexes;
    self->kernel->centre = centre;
    self->kernel->spread = sqrt(variance);
}

static double shared_shift(const struct scales *scales, const struct model_point *a, const struct model_point *b)
{
    double sum = scales->drift > 0 ? kernel_shared_drift(scales, a, b) : 0;
    for (size_t g = 0; g < MODEL_GROUPINGS; g++)
        sum += a->groups[g] == b->groups[g] ? scales->groups[g] : 0;
    return sum;
}

static void find_scales(struct fitting *self)
{
    struct kernel *kernel = self->kernel;
    struct model_request few = self->request;
    few.point_count = few.point_count < MAX_FOR_SCALES ? few.point_count : MAX_FOR_SCALES;
    double *parameters = ARENA_NEW(self->arena, double, self->model->parameter_count);
    kernel->scales = likelihood_maximise(&few, parameters);
    self->request.start = self->model->parameters = parameters;
    memset(kernel->all_to_all, 0, sizeof kernel->all_to_all);
    kernel_tabulate(self->arena, kernel);
    const uint16_t **cells = self->cells = ARENA_NEW(&self->scratch, const uint16_t *, kernel->count);
    for (size_t i = 0; i < kernel->count; i++)
        cells[i] = self->points[i].levels;
    kernel->points = kernel_list(self->arena, kernel, cells, kernel->count);
}

static void solve(struct fitting *self)
{
    struct kernel *kernel = self->kernel;
    size_t count = kernel->count;
    gsl_matrix_view lower = gsl_matrix_view_array(kernel->lower, count, count);
    double least_noise = KERNEL_FLOOR;
    do { /* more than once only if rounding has made the matrix singular */
        for (size_t i = 0; i < count; i++) {
            const struct model_point *point = &self->points[i];
            double *row = kernel->lower + i * count;
            kernel_row(kernel, point->levels, kernel->points, i + 1, row);
            for (size_t j = 0; self->request.trials && j <= i; j++)
                row[j] += shared_shift(&kernel->scales, point, &self->points[j]);
            kernel->noises[i] = point->noise * (self->request.usual_noise > 0 ? kernel->scales.noise : 1);
            row[i] += kernel->noises[i] + least_noise;
            kernel->coefficients[i] = point->value;
        }
        least_noise *= 100;
    } while (gsl_linalg_cholesky_decomp1(&lower.matrix) != GSL_SUCCESS && least_noise < 1e6);
    gsl_vector_view coefficients = gsl_vector_view_array(kernel->coefficients, count);
    gsl_linalg_cholesky_svx(&lower.matrix, &coefficients.vector);
    memcpy(self->inverse, kernel->lower, count * count * sizeof *self->inverse);
    gsl_matrix_view inverse = gsl_matrix_view_array(self->inverse, count, count);
    gsl_linalg_cholesky_invert(&inverse.matrix);
}

/* Whether the point's cell has other trials, and all of them are about as bad. */
static bool is_borne_out(const struct fitting *self, size_t point, double miss)
{
    const struct model_point *own = &self->points[point];
    bool any = false, all = true;
    for (const struct model_point *other = self->points; other < self->points + self->kernel->count; other++) {
        if (other == own || memcmp(other->levels, own->levels, self->kernel->factor_count * sizeof *own->levels) != 0)
            continue;
        any = true;
        all &= (own->value - other->value) / miss < 0.5;
    }
    return any && all;
}

/* Gives each stall as much noise as explains it. */
static bool discount_stalls(struct fitting *self, bool *discounted)
{
    const struct kernel *kernel = self->kernel;
    bool any = false;
    for (size_t i = 0; i < kernel->count; i++) {
        double variance = 1 / self->inverse[i * kernel->count + i], miss = kernel->coefficients[i] * variance;
        if (self->request.stalls * miss <= STALL * sqrt(variance) || is_borne_out(self, i, miss))
            continue;
        self->points[i].noise += miss * miss / kernel->scales.noise;
        any = discounted[i] = true;
    }
    return any;
}

static void find_shifts(struct fitting *self)
{
    struct kernel *kernel = self->kernel;
    size_t count = kernel->count;
    double *shifts = ARENA_NEW(self->arena, double, count), mean = 0;
    for (size_t i = 0; self->request.trials && i < count; i++) {
        for (size_t j = 0; j < count; j++)
            shifts[i] += kernel->spread * shared_shift(&kernel->scales, &self->points[i], &self->points[j]) *
                         kernel->coefficients[j];
        mean += shifts[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        shifts[i] -= mean;
        self->model->drift += shifts[i] * shifts[i] / (double)count;
    }
    kernel->centre += mean;
    self->model->shifts = shifts;
}

/* How far the trials of one cell lie from what the others predict, and the variance that they expect of that. */
struct miss {
    double size, variance, value;
};

static size_t list_misses(struct fitting *self, struct miss *misses)
{
    const struct kernel *kernel = self->kernel;
    size_t count = kernel->count, cells = 0, width = kernel->factor_count * sizeof(uint16_t);
    size_t *same = ARENA_NEW(&self->scratch, size_t, count);
    bool *done = ARENA_NEW(&self->scratch, bool, count);
    for (size_t first = 0; first < count; first++) {
        size_t repeats = 0;
        for (size_t i = first; !done[first] && i < (self->request.trials ? count : first + 1); i++)
            if (!memcmp(self->points[i].levels, self->points[first].levels, width))
                same[repeats++] = i;
        double pull = 0, precision = 0;
        for (size_t i = 0; i < repeats; i++) {
            done[same[i]] = true;
            pull += kernel->coefficients[same[i]];
            for (size_t j = 0; j < repeats; j++)
                precision += self->inverse[same[i] * count + same[j]];
        }
        if (precision > 0)
            misses[cells++] = (struct miss){pull / precision, 1 / precision, self->points[first].value};
    }
    return cells;
}

/* The scales were fitted to these very cells, which flatters the model the more, the fewer they are for each factor. */
static void check(struct fitting *self)
{
    struct kernel *kernel = self->kernel;
    struct miss *misses = ARENA_NEW(&self->scratch, struct miss, kernel->count);
    size_t count = list_misses(self, misses);
    double cells = (double)count, squares = 0, surprise = 0, spread = 0, held = 0,
           factors = (double)kernel->factor_count;
    for (const struct miss *miss = misses; miss < misses + count; miss++) {
        squares += miss->size * miss->size / cells;
        surprise += miss->size * miss->size / miss->variance / cells;
        spread += miss->value * miss->value / cells;
    }
    double spare = fmax((double)kernel->count - factors - 1, 1);
    kernel->widening = fmax(surprise, 1) * fmin(1 + 4 * factors / spare, 2.5);
    for (const struct miss *miss = misses; miss < misses + count; miss++)
        held += (fabs(miss->size) <= 1.96 * sqrt(kernel->widening * miss->variance)) / cells;
    self->model->df = fmax(spare / 3, 3);
    self->model->check = (struct model_check){count, kernel->spread * sqrt(squares),
                                              spread > 0 ? fmax(1 - squares / spread, 0) : 0, held};
}

/* What the model fails to predict of the cells that it has, beyond their noise, each other cell may hide as well. With
 * few repeats, noise cannot be told from that, so all of the error counts. */
static void doubt_cells(struct fitting *self, const bool *discounted)
{
    struct kernel *kernel = self->kernel;
    check(self);
    double noise = 0, error = pow(self->model->check.error / kernel->spread, 2);
    bool noise_known = self->request.usual_noise == 0 || self->model->check.cells + FEWEST_REPEATS <= kernel->count;
    for (size_t i = 0; noise_known && i < kernel->count; i++)
        noise += (discounted[i] ? kernel->scales.noise : kernel->noises[i]) / (double)kernel->count;
    kernel->scales.sizes[PART_CELL] = fmax(kernel->scales.sizes[PART_CELL], 1.1 * (error - noise));
    kernel->points = kernel_list(self->arena, kernel, self->cells, kernel->count);
}

static void find_relevance(struct fitting *self)
{
    const struct kernel *kernel = self->kernel;
    double *relevance = ARENA_NEW(self->arena, double, kernel->factor_count), total = 0;
    for (size_t f = 0; f < kernel->factor_count; f++) {
        for (enum part part = 0; part < PART_CELL; part++)
            relevance[f] += kernel->scales.sizes[part] * (1 - kernel->all_to_all[part][f]);
        total += relevance[f];
    }
    cblas_dscal((int)kernel->factor_count, 1 / total, relevance, 1);
    self->model->relevance = relevance;
}

const struct model *model_fit(struct arena *arena, const struct model_request *request)
{
    gsl_set_error_handler_off();
    struct fitting self = {arena, .model = ARENA_NEW(arena, struct model, 1),
                           .kernel = ARENA_NEW(arena, struct kernel, 1)};
    struct kernel *kernel = self.model->kernel = self.kernel;
    kernel->factors = arena_copy(arena, request->factors, request->factor_count * sizeof *request->factors);
    kernel->factor_count = request->factor_count;
    self.model->parameter_count = likelihood_parameter_count(request->factor_count);
    choose_points(&self, request);
    size_t count = kernel->count;
    kernel->lower = ARENA_NEW(arena, double, count *count);
    kernel->noises = ARENA_NEW(arena, double, count);
    kernel->coefficients = ARENA_NEW(arena, double, count);
    self.inverse = ARENA_NEW(&self.scratch, double, count *count);
    bool *discounted = ARENA_NEW(arena, bool, count);
    find_scales(&self);
    solve(&self);
    if (discount_stalls(&self, discounted)) {
        find_scales(&self);
        solve(&self);
    }
    if (request->for_intervals) {
        doubt_cells(&self, discounted);
        solve(&self);
    }
    self.model->discounted = discounted;
    self.model->noise = kernel->scales.noise * kernel->spread * kernel->spread;
    find_shifts(&self);
    check(&self);
    find_relevance(&self);
    arena_release(&self.scratch);
    return self.model;
}
