/* A peak, a plateau or a slope, in each factor whose levels are numbers. */
#include <math.h>

#include "experiments/analysis/corners.h"

const char *shape_name(enum shape_kind kind)
{
    static const char *const names[] = {"unclear", "flat", "slope", "plateau", "peak"};
    return names[kind];
}

/* The levels that have an effect, rising, and how good each is. */
struct curve {
    uint16_t *levels;
    double *merits;
    size_t count, best;
};

static struct curve curve_of(const struct analysis *analysis, size_t f, struct arena *arena)
{
    const struct factor *factor = &analysis->data->factors[f];
    struct curve curve = {ARENA_NEW(arena, uint16_t, factor->level_count),
                          .merits = ARENA_NEW(arena, double, factor->level_count)};
    for (size_t rank = 0; rank < factor->level_count; rank++) {
        uint16_t level = analysis->level_orders[f].rising[rank];
        double merit = level == factor->baseline ? 0 : analysis->sign * analysis_change(analysis, f, level)->effect.est;
        if (isnan(merit))
            continue;
        curve.levels[curve.count] = level;
        curve.merits[curve.count] = merit;
        curve.best = merit > curve.merits[curve.best] ? curve.count : curve.best;
        curve.count++;
    }
    return curve;
}

static enum shape_kind kind_of(const struct analysis *analysis, const struct factor_shape *shape,
                               const struct curve *curve, const size_t good[2])
{
    bool reaches[] = {good[0] == 0, good[1] + 1 == curve->count};
    if (shape->falls[0] && shape->falls[1])
        return SHAPE_PEAK;
    if ((shape->falls[0] && reaches[1]) || (shape->falls[1] && reaches[0]))
        return 4 * (good[1] - good[0]) >= curve->count - 1 ? SHAPE_PLATEAU : SHAPE_SLOPE;
    for (size_t end = 0; end < 2; end++)
        if (!reaches[end] || !(fmax(fabs(shape->over[end].lo), fabs(shape->over[end].hi)) <= analysis->margin))
            return SHAPE_UNCLEAR;
    return SHAPE_FLAT;
}

static struct factor_shape shape_of(const struct analysis *analysis, size_t f, const struct curve *curve)
{
    double margin = quantities_margin(analysis), enough = curve->merits[curve->best] - margin;
    size_t good[] = {curve->best, curve->best};
    while (good[0] > 0 && curve->merits[good[0] - 1] >= enough)
        good[0]--;
    while (good[1] + 1 < curve->count && curve->merits[good[1] + 1] >= enough)
        good[1]++;
    struct factor_shape shape = {f, .best = curve->levels[curve->best], .from = curve->levels[good[0]],
                                 .to = curve->levels[good[1]],
                                 .ends = {curve->levels[0], curve->levels[curve->count - 1]}};
    for (size_t end = 0; end < 2; end++) {
        struct axis axis = {f, {(uint16_t)shape.ends[end], (uint16_t)shape.best}};
        struct number *over = &shape.over[end];
        /* The sum in hand is empty, which gives exactly 0. */
        *over =
            shape.ends[end] == shape.best ? weights_estimate(analysis, TIER_MEASURED) : corners_gain(analysis, axis);
        *over = analysis_picked(analysis, *over, fmin((double)curve->count, ANALYSIS_FEW_NUMBERS) - 1);
        double alpha = analysis->alpha / (double)(analysis->data->factor_count * analysis->engine->part_count);
        shape.falls[end] = analysis->sign * over->est > margin && !(over->p >= alpha);
    }
    shape.kind = kind_of(analysis, &shape, curve, good);
    return shape;
}

void shapes_find(struct analysis *analysis)
{
    struct arena scratch = {0};
    for (size_t f = 0; f < analysis->data->factor_count && !analysis->metric->undirected; f++) {
        struct curve curve = analysis->level_orders[f].rising ? curve_of(analysis, f, &scratch) : (struct curve){0};
        if (curve.count < 3)
            continue;
        struct factor_shape shape = shape_of(analysis, f, &curve);
        *ARENA_PUSH(analysis->data->arena, analysis->shapes, analysis->shape_count) = shape;
    }
    arena_release(&scratch);
}
