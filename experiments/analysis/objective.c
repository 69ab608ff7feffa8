#include "experiments/analysis/objective.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/points.h"
#include "experiments/analysis/sample.h"

enum {
    RANDOM_CELLS = 128,
    MEASURED_CELLS = 32,
    MAX_LOOKED_BACK = 64,
    CLIMBS = 4,      /* each from the most promising cells so far */
    CLIMBERS = 2,    /* at each */
    FAR_NUMBERS = 6, /* levels of a factor with many that are tried, beside the two next to a cell's own */
};
static const double TOP_QUANTILE = 0.95; /* of the trials; values below it are compressed */
static const double KNEE = 0.15;         /* the shortfall at which they are compressed by half */
static const double CAUTION = 0.5;       /* standard deviations that are held against a cell when one is picked */

/* A metric that must lie between two values. Failures are one too, which is 1 in a failed trial and must be under 0.5.
 */
struct bound {
    const struct model *model; /* NULL if no trial has a value */
    double min, max;
};

static double merit_of(const struct objective *objective, double value)
{
    double shortfall = objective->top - objective->sign * value;
    return shortfall > 0 ? -objective->knee * log1p(shortfall / objective->knee) : -shortfall;
}

double objective_value(const struct objective *objective, double merit)
{
    return objective->sign *
           (objective->top - (merit < 0 ? objective->knee * expm1(-merit / objective->knee) : -merit));
}

static void fit_merit(struct arena *arena, struct objective *objective, const struct dataset_metric *metric,
                      const struct objective *earlier)
{
    const struct dataset *data = objective->data;
    double *values = ARENA_NEW(arena, double, data->row_count), *sorted = ARENA_NEW(arena, double, data->row_count);
    size_t count = 0;
    for (size_t r = 0; r < data->row_count; r++) {
        values[r] = data->settings.linear ? metric->values[r] : log(metric->values[r]);
        if (isfinite(values[r]))
            sorted[count++] = objective->sign * values[r];
    }
    if (!count)
        return;
    sample_sort(sorted, count);
    objective->top = sorted[(size_t)(TOP_QUANTILE * (double)(count - 1) + 0.5)];
    objective->knee =
        KNEE * (data->settings.linear ? fmax(fabs(objective->top), sorted[count - 1] - sorted[0]) + 1e-100 : 1);
    objective->margin = dataset_margin(data->settings, fabs(objective->top));
    struct model_request request = points_of_trials(arena, data, values);
    request.usual_noise = points_usual_noise(data, objective->top);
    for (struct model_point *point = request.points; point < request.points + count; point++)
        point->value = merit_of(objective, point->value);
    request.trials = data->settings.chosen;
    request.stalls = data->settings.chosen ? -1 : 0;
    request.start = earlier && earlier->merit ? earlier->merit->parameters : NULL;
    objective->merit = model_fit(arena, &request);
}

static void add_bound(struct arena *arena, struct objective *objective, const double *values, double min, double max,
                      double usual_noise, const struct objective *earlier)
{
    struct model_request request = points_of_trials(arena, objective->data, values);
    size_t index = objective->bound_count;
    if (earlier && index < earlier->bound_count && earlier->bounds[index].model)
        request.start = earlier->bounds[index].model->parameters;
    request.usual_noise = usual_noise;
    request.trials = objective->data->settings.chosen;
    const struct model *model = request.point_count ? model_fit(arena, &request) : NULL;
    *ARENA_PUSH(arena, objective->bounds, objective->bound_count) = (struct bound){model, min, max};
}

/* On a scale that is a logarithm far from 0, and that takes 0 too. */
static void add_limit(struct arena *arena, struct objective *objective, size_t index, const struct objective *earlier)
{
    const struct dataset *data = objective->data;
    struct dataset_limit limit = data->limits[index];
    double *values = ARENA_NEW(arena, double, data->row_count);
    double bound = fabs(isfinite(limit.max) ? limit.max : limit.min), unit = bound > 0 ? bound / 10 : 1;
    for (size_t r = 0; r < data->row_count; r++)
        values[r] = asinh(data->rows[r].limited[index] / unit);
    double slack = bound > 0 ? 0 : 0.1; /* no prediction is exactly 0 */
    add_bound(arena, objective, values, asinh(limit.min / unit) - slack, asinh(limit.max / unit) + slack, 0.001,
              earlier);
}

const struct objective *objective_fit(struct arena *arena, const struct dataset *data,
                                      const struct dataset_metric *metric, const struct objective *earlier)
{
    struct objective *objective = ARENA_NEW(arena, struct objective, 1);
    *objective = (struct objective){
        data, {data, data->exclusions, data->exclusion_count}, .sign = metric->lower_is_better ? -1 : 1};
    fit_merit(arena, objective, metric, earlier);
    for (size_t i = 0; i < data->limit_count; i++)
        add_limit(arena, objective, i, earlier);
    double *failed = ARENA_NEW(arena, double, data->row_count);
    bool any = false;
    for (size_t r = 0; r < data->row_count; r++)
        any |= (failed[r] = !isfinite(metric->values[r])) > 0;
    if (any)
        add_bound(arena, objective, failed, -INFINITY, 0.5, 0.003, earlier);
    return objective;
}

static double chance_below(double value, double mean, double variance)
{
    return erfc((mean - value) / sqrt(2 * variance)) / 2;
}

struct prospects objective_rate(struct arena *arena, const struct objective *objective, const uint16_t **cells,
                                size_t count)
{
    struct model_belief merit = model_believe(arena, objective->merit, cells, count, NULL, 0, false);
    struct prospects prospects = {cells, merit.values, merit.variances, ARENA_NEW(arena, double, count), count};
    for (size_t i = 0; i < count; i++)
        prospects.chances[i] = 1;
    for (const struct bound *bound = objective->bounds; bound < objective->bounds + objective->bound_count; bound++) {
        struct model_belief belief = {0};
        if (bound->model)
            belief = model_believe(arena, bound->model, cells, count, NULL, 0, false);
        for (size_t i = 0; i < count; i++)
            prospects.chances[i] *= !bound->model ? 0
                                                  : chance_below(bound->max, belief.values[i], belief.variances[i]) -
                                                        chance_below(bound->min, belief.values[i], belief.variances[i]);
    }
    return prospects;
}

struct exploration {
    struct arena *arena;
    const struct objective *objective;
    const uint16_t *like;
    uint64_t held;
    struct random *random;
    struct dataset seen; /* only its cells */
    struct prospects all;
};

/* KEPT is what the cell is offered for. */
static void offer(struct exploration *self, const uint16_t *cell, uint64_t kept)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    for (size_t f = 0; f < self->seen.factor_count; f++)
        levels[f] = self->held >> f & 1 ? self->like[f] : cell[f];
    if (allowed_repair(&self->objective->allowed, levels, self->held | kept, self->random))
        dataset_add_cell(&self->seen, levels);
}

static void rate_offers(struct exploration *self)
{
    struct prospects *all = &self->all;
    size_t known = all->count, count = self->seen.cell_count;
    if (known == count)
        return;
    const uint16_t **cells = ARENA_NEW(self->arena, const uint16_t *, count);
    for (size_t i = 0; i < count; i++)
        cells[i] = self->seen.cells[i].levels;
    struct prospects more = objective_rate(self->arena, self->objective, cells + known, count - known);
    double **columns[][2] = {
        {&all->merits, &more.merits}, {&all->variances, &more.variances}, {&all->chances, &more.chances}};
    for (size_t c = 0; c < COUNT_OF(columns); c++) {
        double *joined = ARENA_NEW(self->arena, double, count);
        for (size_t i = 0; i < count; i++)
            joined[i] = i < known ? (*columns[c][0])[i] : (*columns[c][1])[i - known];
        *columns[c][0] = joined;
    }
    all->cells = cells;
    all->count = count;
}

static void offer_neighbours(struct exploration *self, const uint16_t *cell, const struct model_factor *factors)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    for (size_t f = 0; f < self->seen.factor_count; f++) {
        size_t count = factors[f].level_count;
        memcpy(levels, cell, self->seen.factor_count * sizeof *levels);
        for (levels[f] = 0; !(self->held >> f & 1) && levels[f] < count; levels[f]++) {
            bool next = factors[f].ordered && abs(factors[f].ranks[levels[f]] - factors[f].ranks[cell[f]]) == 1;
            if (next || random_below(self->random, count) < FAR_NUMBERS)
                offer(self, levels, (uint64_t)1 << f);
        }
    }
}

/* HOPE counts standard deviations. A cell that is unlikely to do is worth as little as a poor one. */
static double promise(const struct objective *objective, const struct prospects *all, size_t i, double hope)
{
    return all->merits[i] + hope * sqrt(all->variances[i]) + objective->knee * log(fmax(all->chances[i], 1e-9));
}

static void climb(struct exploration *self)
{
    const struct model_factor *factors = points_request(self->arena, self->objective->data).factors;
    size_t climbed[CLIMBS * CLIMBERS], count = 0;
    for (size_t step = 0; step < CLIMBS; step++) {
        rate_offers(self);
        for (size_t climber = 0; climber < CLIMBERS; climber++) {
            size_t best = DATASET_NONE;
            double most = -INFINITY;
            for (size_t i = 0; i < self->all.count; i++) {
                double own = promise(self->objective, &self->all, i, 2 * (double)climber);
                for (size_t k = 0; k < count; k++)
                    own = climbed[k] == i ? -INFINITY : own;
                best = own > most ? i : best;
                most = fmax(own, most);
            }
            if (best != DATASET_NONE)
                offer_neighbours(self, self->all.cells[climbed[count++] = best], factors);
        }
    }
    rate_offers(self);
}

static void offer_measured(struct exploration *self)
{
    const struct dataset *data = self->objective->data;
    double *merits = ARENA_NEW(self->arena, double, data->cell_count);
    size_t *order = ARENA_NEW(self->arena, size_t, data->cell_count);
    for (size_t i = 0; i < data->cell_count; i++)
        merits[i] = model_cell_value(self->objective->merit, data->cells[i].levels);
    sample_order_falling(merits, data->cell_count, order);
    /* The best may all be beyond the limits. */
    size_t most = self->objective->bound_count ? 8 * MEASURED_CELLS : MEASURED_CELLS;
    for (size_t i = 0; i < data->cell_count && i < most; i++)
        offer(self, data->cells[order[i]].levels, 0);
}

struct prospects objective_explore(struct arena *arena, const struct objective *objective, const uint16_t *like,
                                   uint64_t held, struct random *random)
{
    const struct dataset *data = objective->data;
    struct exploration self = {
        arena, objective, like, like ? held : 0, random, .seen = {.arena = arena, .factor_count = data->factor_count}};
    offer_measured(&self);
    uint16_t levels[DATASET_MAX_FACTORS];
    for (size_t i = 0; i < RANDOM_CELLS; i++) {
        for (size_t f = 0; f < data->factor_count; f++)
            levels[f] = (uint16_t)random_below(random, data->factors[f].level_count);
        offer(&self, levels, 0);
    }
    climb(&self);
    return self.all;
}

size_t objective_best(const struct objective *objective, struct prospects prospects, const uint16_t *but)
{
    size_t best = DATASET_NONE;
    for (size_t i = 0; i < prospects.count; i++) {
        if (but && !memcmp(prospects.cells[i], but, objective->data->factor_count * sizeof *but))
            continue;
        double chance = fmin(prospects.chances[i], OBJECTIVE_LIKELY),
               known = best == DATASET_NONE ? -1 : fmin(prospects.chances[best], OBJECTIVE_LIKELY);
        if (chance != known
                ? chance > known
                : promise(objective, &prospects, i, -CAUTION) > promise(objective, &prospects, best, -CAUTION))
            best = i;
    }
    return best;
}

bool objective_tried(const struct objective *objective, const uint16_t *cell, const struct dataset_term *terms,
                     size_t count, double shortfall, size_t max_looked)
{
    const struct dataset *data = objective->data;
    double floor = model_cell_value(objective->merit, cell) - shortfall;
    uint16_t levels[DATASET_MAX_FACTORS];
    for (size_t i = data->cell_count, looked = 0; i-- > 0 && looked < max_looked;) {
        memcpy(levels, data->cells[i].levels, data->factor_count * sizeof *levels);
        size_t held = 0;
        for (; held < count && levels[terms[held].factor] == terms[held].level; held++)
            levels[terms[held].factor] = cell[terms[held].factor];
        if (held == count && model_cell_value(objective->merit, levels) >= floor)
            return true;
        looked += held == count;
    }
    return false;
}

bool objective_tried_without(const struct objective *objective, const uint16_t *cell, size_t factor)
{
    struct dataset_term baseline = {factor, objective->data->factors[factor].baseline};
    return objective_tried(objective, cell, &baseline, 1, objective->margin, MAX_LOOKED_BACK);
}
