#include <math.h>
#include <string.h>

#include "experiments/analysis/engine.h"

const uint16_t *engine_levels(const struct analysis *analysis, size_t place)
{
    return analysis->data->cells[analysis->engine->fit.cells[place].cell].levels;
}

size_t engine_change(const struct analysis *analysis, size_t factor, size_t level)
{
    const uint16_t *ranks = analysis->level_orders[factor].ranks;
    return analysis->engine->first_change[factor] + ranks[level] -
           (ranks[level] > ranks[analysis->data->factors[factor].baseline]);
}

void weights_prepare(const struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    const struct dataset *data = analysis->data;
    size_t count = engine->fit.count;
    engine->weights.run = ARENA_NEW(data->arena, struct weight, count);
    engine->refits = ARENA_NEW(data->arena, double, engine->fit.rounds);
    engine->levels = ARENA_NEW(data->arena, uint16_t, data->factor_count * count);
    for (size_t place = 0; place < count; place++)
        for (size_t f = 0; f < data->factor_count; f++)
            engine->levels[f * count + place] = engine_levels(analysis, place)[f];
}

size_t engine_place(const struct analysis *analysis, const uint16_t *levels)
{
    size_t cell = dataset_find_cell(analysis->data, levels);
    return cell == DATASET_NONE ? DATASET_NONE : analysis->engine->fit.places[cell];
}

void weights_add_place(const struct analysis *analysis, size_t place, double value)
{
    struct weights *weights = &analysis->engine->weights;
    weights->run[weights->count++] = (struct weight){place, value};
}

void weights_add_cell(const struct analysis *analysis, const uint16_t *levels, double value)
{
    struct engine *engine = analysis->engine;
    struct weights *weights = &engine->weights;
    if (value == 0)
        return;
    size_t place = engine_place(analysis, levels);
    if (place != DATASET_NONE) {
        weights_add_place(analysis, place, value);
        return;
    }
    model_sum_add_cell(&weights->arena, &weights->missing, levels, analysis->data->factor_count, value);
    weights->missing_size += fabs(value);
}

void weights_add_set(const struct analysis *analysis, uint64_t set, double value)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    analysis_levels(analysis, set, levels);
    weights_add_cell(analysis, levels, value);
}

struct number weights_of_sets(const struct analysis *analysis, const struct set_weight *terms, size_t count,
                              enum tier weakest)
{
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        bool first = true;
        for (size_t j = 0; j < count; j++) {
            if (terms[j].set != terms[i].set)
                continue;
            value += terms[j].value;
            first = first && j >= i;
        }
        if (first && fabs(value) > 1e-12 * fabs(terms[i].value))
            weights_add_set(analysis, terms[i].set, value);
    }
    return weights_estimate(analysis, weakest);
}

struct number analysis_levels_gain(const struct analysis *analysis, const uint16_t *from, const uint16_t *to)
{
    size_t count = analysis->data->factor_count;
    if (count && memcmp(from, to, count * sizeof *from) != 0) {
        weights_add_cell(analysis, to, 1);
        weights_add_cell(analysis, from, -1);
    }
    return weights_estimate(analysis, TIER_ASSUMED);
}
