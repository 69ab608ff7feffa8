#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/engine.h"

static const uint16_t *levels_at(const struct analysis *analysis, size_t place)
{
    return analysis->data->cells[analysis->engine->fit.cells[place].cell].levels;
}

static void list_not_run(const struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    const struct dataset *data = analysis->data;
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    do {
        if (engine_place(analysis, levels) == DATASET_NONE)
            *ARENA_PUSH(data->arena, engine->not_run, engine->not_run_count) =
                arena_copy(data->arena, levels, data->factor_count * sizeof *levels);
    } while (dataset_next_levels(data, levels));
}

void weights_prepare(const struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    const struct dataset *data = analysis->data;
    size_t count = engine->fit.count;
    engine->weights.run = ARENA_NEW(data->arena, struct weight, count);
    engine->weights.missing = ARENA_NEW(data->arena, double, engine->columns.count);
    engine->refits = ARENA_NEW(data->arena, double, engine->fit.rounds);
    engine->levels = ARENA_NEW(data->arena, uint16_t, data->factor_count * count);
    for (size_t place = 0; place < count; place++)
        for (size_t f = 0; f < data->factor_count; f++)
            engine->levels[f * count + place] = levels_at(analysis, place)[f];
    if (dataset_combinations(data) > (double)count && dataset_combinations(data) < 1.5 * (double)count)
        list_not_run(analysis);
}

size_t engine_place(const struct analysis *analysis, const uint16_t *levels)
{
    size_t cell = dataset_find_cell(analysis->data, levels);
    return cell == DATASET_NONE ? DATASET_NONE : analysis->engine->fit.places[cell];
}

const struct model_row *engine_rows(const struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    struct arena *arena = analysis->data->arena;
    if (engine->rows)
        return engine->rows;
    engine->rows = ARENA_NEW(arena, struct model_row, engine->fit.count);
    for (size_t place = 0; place < engine->fit.count; place++)
        engine->rows[place] = columns_keep_row(arena, &engine->columns, levels_at(analysis, place));
    return engine->rows;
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
    uint16_t storage[MODEL_LONGEST_ROW];
    model_row_add(columns_row(&engine->columns, levels, storage), value, weights->missing, engine->columns.count);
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

static bool is_part_of(const struct contrast *contrast, size_t factor)
{
    return factor == contrast->a->factor || (contrast->b && factor == contrast->b->factor);
}

/* The mean row of a corner's cells has a closed form, so the cells that were not run need not be listed: there may be
 * 10^14 of them. They are the whole corner less the cells that were. */
static void add_whole_corner(const struct analysis *analysis, const struct contrast *contrast, int a_on, int b_on)
{
    struct engine *engine = analysis->engine;
    double *chances = memory_new(analysis->change_count, sizeof *chances);
    for (size_t i = 0; i < analysis->change_count; i++) {
        const struct change *change = &analysis->changes[i];
        if (is_part_of(contrast, change->factor))
            chances[i] = (change == contrast->a && a_on) || (change == contrast->b && b_on);
        else
            chances[i] = 1 / (double)analysis->data->factors[change->factor].level_count;
    }
    columns_add_mean_row(&engine->columns, chances, contrast->corners[a_on][b_on], engine->weights.missing);
    free(chances);
}

static size_t level_in_corner(const struct analysis *analysis, const struct change *change, int on)
{
    return on ? change->level : analysis->data->factors[change->factor].baseline;
}

static void add_corner(const struct analysis *analysis, const struct contrast *contrast, int a_on, int b_on,
                       double cells_in_corner)
{
    struct engine *engine = analysis->engine;
    struct weights *weights = &engine->weights;
    const struct change *a = contrast->a, *b = contrast->b ? contrast->b : a;
    size_t count = engine->fit.count, start = weights->count, end = start;
    const uint16_t *a_levels = engine->levels + a->factor * count, *b_levels = engine->levels + b->factor * count;
    size_t a_level = level_in_corner(analysis, a, a_on);
    size_t b_level = contrast->b ? level_in_corner(analysis, b, b_on) : a_level;
    double value = contrast->corners[a_on][b_on] / cells_in_corner;

    /* Without a branch, which cells in shuffled order would mispredict every few places. */
    for (size_t place = 0; place < count && end < count; place++) {
        weights->run[end] = (struct weight){place, value};
        end += (size_t)((a_levels[place] == a_level) & (b_levels[place] == b_level));
    }
    weights->count = end;

    double not_run = cells_in_corner - (double)(end - start);
    if (not_run == 0)
        return;
    for (size_t i = 0; i < engine->not_run_count; i++)
        if (engine->not_run[i][a->factor] == a_level && engine->not_run[i][b->factor] == b_level)
            weights_add_cell(analysis, engine->not_run[i], value);
    if (engine->not_run)
        return;
    weights->missing_size += fabs(value) * not_run;
    add_whole_corner(analysis, contrast, a_on, b_on);
    const struct model_row *rows = engine_rows(analysis);
    for (size_t i = start; i < end; i++)
        model_row_add(rows[weights->run[i].place], -value, weights->missing, engine->columns.count);
}

static void add_combination(const struct analysis *analysis, size_t combination, double value)
{
    const struct allowed *allowed = &analysis->engine->allowed;
    if (allowed->places[combination] < ALLOWED_NOT_RUN) {
        weights_add_place(analysis, allowed->places[combination], value);
        return;
    }
    uint16_t levels[DATASET_MAX_FACTORS];
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        levels[f] = (uint16_t)allowed_level(allowed, combination, f);
    weights_add_cell(analysis, levels, value);
}

/* Under constraints, the average is over those settings of the other factors that allow every corner. */
static struct number contrast_where_allowed(const struct analysis *analysis, const struct contrast *contrast,
                                            enum tier weakest)
{
    const struct allowed *allowed = &analysis->engine->allowed;
    const struct change *a = contrast->a, *b = contrast->b;
    struct dataset_term terms[] = {{a->factor, a->level}, {b ? b->factor : 0, b ? b->level : 0}};
    size_t steps[] = {allowed_step(allowed, terms[0]), b ? allowed_step(allowed, terms[1]) : 0};
    uint32_t *origins = memory_new(allowed->combination_count, sizeof *origins);
    size_t count = allowed_origins(allowed, terms, b ? 2 : 1, origins);
    for (size_t a_on = 0; a_on < 2; a_on++)
        for (size_t b_on = 0; b_on < 2; b_on++)
            for (size_t i = 0; contrast->corners[a_on][b_on] != 0 && i < count; i++)
                add_combination(analysis, origins[i] + a_on * steps[0] + b_on * steps[1],
                                contrast->corners[a_on][b_on] / (double)count);
    free(origins);
    return count ? weights_estimate(analysis, weakest) : number_unknown();
}

struct number weights_of_contrast(const struct analysis *analysis, const struct contrast *contrast, enum tier weakest)
{
    if (analysis->engine->allowed.places)
        return contrast_where_allowed(analysis, contrast, weakest);
    double cells_in_corner = 1;
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        if (!is_part_of(contrast, f))
            cells_in_corner *= (double)analysis->data->factors[f].level_count;
    for (int a_on = 0; a_on < 2; a_on++)
        for (int b_on = 0; b_on < 2; b_on++)
            if (contrast->corners[a_on][b_on] != 0)
                add_corner(analysis, contrast, a_on, b_on, cells_in_corner);
    return weights_estimate(analysis, weakest);
}
