#include "experiments/analysis/corners.h"

#include <math.h>
#include <string.h>

enum {
    MAX_BLOCKS = 128, /* the model's time grows with their square */
    ENOUGH_IN_A_CORNER = 3,
};

struct axis corners_axis(const struct analysis *analysis, const struct change *change)
{
    return (struct axis){change->factor,
                         {(uint16_t)analysis->data->factors[change->factor].baseline, (uint16_t)change->level}};
}

static const struct axis *axis_of(const struct corners *corners, size_t factor)
{
    for (size_t i = 0; i < corners->axis_count; i++)
        if (corners->axes[i].factor == factor)
            return &corners->axes[i];
    return NULL;
}

/* What an exclusion that touches any corner says of the other factors. */
static void add_exclusion(struct corners *corners, const struct dataset_exclusion *exclusion)
{
    struct dataset_exclusion rest = {0};
    for (const struct dataset_term *term = exclusion->terms; term < exclusion->terms + exclusion->term_count; term++) {
        const struct axis *axis = axis_of(corners, term->factor);
        if (!axis)
            *ARENA_PUSH(&corners->arena, rest.terms, rest.term_count) = *term;
        else if (term->level != axis->levels[0] && term->level != axis->levels[1])
            return;
    }
    *ARENA_PUSH(&corners->arena, corners->allowed.exclusions, corners->allowed.exclusion_count) = rest;
}

static void hold_to(struct corners *corners, struct level_set set)
{
    for (size_t level = 0; level < corners->analysis->data->factors[set.factor].level_count; level++)
        if (!level_set_has(set, level))
            add_exclusion(corners, &(struct dataset_exclusion){&(struct dataset_term){set.factor, level}, 1});
}

/* 4 if it is in none. */
static size_t corner_of(const struct corners *corners, const uint16_t *levels)
{
    size_t corner = 0;
    for (size_t i = 0; i < corners->axis_count; i++) {
        const struct axis *axis = &corners->axes[i];
        if (levels[axis->factor] != axis->levels[0] && levels[axis->factor] != axis->levels[1])
            return 4;
        corner |= (size_t)(levels[axis->factor] == axis->levels[1]) << i;
    }
    return allowed_has(&corners->allowed, levels) ? corner : 4;
}

static void find_places(struct corners *corners)
{
    const struct engine *engine = corners->analysis->engine;
    size_t count = engine->fit.count;
    const struct axis *first = corners->axes;
    const uint16_t *levels = engine->levels + first->factor * count;
    for (size_t corner = 0; corner < 2 * corners->axis_count; corner++)
        corners->places[corner] = ARENA_NEW(&corners->arena, uint32_t, count);
    for (size_t place = 0; place < count; place++) {
        if (levels[place] != first->levels[0] && levels[place] != first->levels[1])
            continue;
        size_t corner = corner_of(corners, engine_levels(corners->analysis, place));
        if (corner < 4)
            corners->places[corner][corners->counts[corner]++] = (uint32_t)place;
    }
}

void corners_open(struct corners *corners, const struct analysis *analysis, const struct axis *axes, size_t axis_count,
                  const struct level_set *when, size_t when_count)
{
    *corners = (struct corners){analysis, .axis_count = axis_count, .allowed.data = analysis->data};
    memcpy(corners->axes, axes, axis_count * sizeof *axes);
    for (size_t i = 0; i < when_count; i++)
        hold_to(corners, when[i]);
    for (size_t i = 0; i < analysis->engine->allowed.exclusion_count; i++)
        add_exclusion(corners, &analysis->engine->allowed.exclusions[i]);
    corners->others = allowed_mean(&corners->allowed, &corners->arena, &corners->cells);
    for (size_t i = 0; i < axis_count; i++)
        corners->cells = round(corners->cells / (double)analysis->data->factors[axes[i].factor].level_count);
    find_places(corners);
}

void corners_add(const struct corners *corners, const double *weights, struct arena *arena, struct model_sum *sum)
{
    const struct axis *axes = arena_copy(arena, corners->axes, sizeof corners->axes);
    for (size_t corner = 0; corner < 2 * corners->axis_count; corner++) {
        for (size_t b = 0; weights[corner] != 0 && b < corners->others.count; b++) {
            const struct model_term *block = &corners->others.terms[b];
            size_t count = 0;
            struct model_mix *mixes = ARENA_NEW(arena, struct model_mix, block->count + corners->axis_count);
            for (; count < block->count; count++) {
                mixes[count] = block->mixes[count];
                mixes[count].levels = arena_copy(arena, mixes[count].levels, mixes[count].count * sizeof(uint16_t));
            }
            for (size_t i = 0; i < corners->axis_count; i++)
                mixes[count++] = (struct model_mix){axes[i].factor, &axes[i].levels[corner >> i & 1], .count = 1};
            *ARENA_PUSH(arena, sum->terms, sum->count) =
                (struct model_term){weights[corner] * block->weight, mixes, count};
        }
    }
}

/* How often all four corners were run with the other factors alike, up to twice. */
static size_t count_squares(const struct corners *corners)
{
    const struct analysis *analysis = corners->analysis;
    size_t squares = 0;
    for (size_t i = 0; i < corners->counts[0] && squares < 2; i++) {
        uint16_t levels[DATASET_MAX_FACTORS];
        memcpy(levels, engine_levels(analysis, corners->places[0][i]), analysis->data->factor_count * sizeof *levels);
        bool whole = true;
        for (size_t corner = 1; corner < 4; corner++) {
            for (size_t axis = 0; axis < 2; axis++)
                levels[corners->axes[axis].factor] = corners->axes[axis].levels[corner >> axis & 1];
            whole &= engine_place(analysis, levels) != DATASET_NONE;
        }
        squares += whole;
    }
    return squares;
}

/* Near numbers stand in for each other, and a chosen design has trials wherever the model wanted them. */
static bool fills_corners(const struct corners *corners)
{
    const struct analysis *analysis = corners->analysis;
    if (analysis->method == METHOD_MODEL || analysis_has_many_numbers(analysis, corners->axes[0].factor) ||
        analysis_has_many_numbers(analysis, corners->axes[1].factor))
        return true;
    for (size_t corner = 0; corner < 4; corner++)
        if (corners->counts[corner] < ENOUGH_IN_A_CORNER && (double)corners->counts[corner] + 1 < corners->cells)
            return false;
    return true;
}

static bool add_not_run(const struct corners *corners, const double *weights, double not_run)
{
    const struct analysis *analysis = corners->analysis;
    struct engine *engine = analysis->engine;
    if (corners->axis_count == 2) {
        engine->weights.vouched = count_squares(corners) == 2;
        if (!engine->weights.vouched && !fills_corners(corners))
            return false;
    }
    if (engine->not_run && not_run <= WEIGHTS_MAX_LISTED) {
        for (size_t i = 0; i < engine->not_run_count; i++) {
            size_t corner = corner_of(corners, engine->not_run[i]);
            if (corner < 4)
                weights_add_cell(analysis, engine->not_run[i], weights[corner] / corners->cells);
        }
        return true;
    }
    if (corners->others.count > MAX_BLOCKS)
        return false;
    corners_add(corners, weights, &engine->weights.arena, &engine->weights.missing);
    engine->weights.whole = true;
    for (size_t corner = 0; corner < 2 * corners->axis_count; corner++)
        engine->weights.missing_size += fabs(weights[corner]) * (1 - (double)corners->counts[corner] / corners->cells);
    return true;
}

struct number corners_number(const struct corners *corners, const double *weights, enum tier weakest)
{
    double not_run = 0, squares = 0;
    for (size_t corner = 0; corner < 2 * corners->axis_count; corner++) {
        not_run += weights[corner] != 0 ? corners->cells - (double)corners->counts[corner] : 0;
        squares += weights[corner] * weights[corner] / fmax((double)corners->counts[corner], 1);
    }
    if (!(corners->cells > 0) || (not_run > 0 && !add_not_run(corners, weights, not_run)))
        return number_unknown();
    corners->analysis->engine->weights.squares = squares;
    for (size_t corner = 0; corner < 2 * corners->axis_count; corner++)
        for (size_t i = 0; weights[corner] != 0 && i < corners->counts[corner]; i++)
            weights_add_place(corners->analysis, corners->places[corner][i], weights[corner] / corners->cells);
    return weights_estimate(corners->analysis, weakest);
}

struct number corners_gain(const struct analysis *analysis, struct axis axis)
{
    struct corners corners;
    corners_open(&corners, analysis, &axis, 1, NULL, 0);
    struct number gain = corners_number(&corners, (const double[]){-1, 1, 0, 0}, TIER_ASSUMED);
    arena_release(&corners.arena);
    return gain;
}
