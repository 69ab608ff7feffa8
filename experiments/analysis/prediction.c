/* When the model may speak of cells that were not run, and the model of a design whose cells were fixed. */
#include <math.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/points.h"

enum {
    FEWEST_SPARE_CELLS = 3,
    NUMBERS_FOR_A_CURVE = 4, /* with so many, those between them are known too */
    MAX_WALKED = 1 << 18,
    MAX_NOT_RUN = 4096,
};

/* Returns how many numbers it takes to say what the factor does by itself. */
static size_t find_known_levels(const struct analysis *analysis, size_t f)
{
    struct engine *engine = analysis->engine;
    size_t count = analysis->data->factors[f].level_count, seen = 0;
    bool *known = engine->known[f] = ARENA_NEW(analysis->data->arena, bool, count);
    for (size_t place = 0; place < engine->fit.count; place++) {
        seen += !known[engine->levels[f * engine->fit.count + place]];
        known[engine->levels[f * engine->fit.count + place]] = true;
    }
    if (!analysis->level_orders[f].rising || seen < NUMBERS_FOR_A_CURVE)
        return seen ? seen - 1 : 0;
    for (size_t level = 0; level < count; level++)
        known[level] = true;
    /* Where each was run once, as in a sweep of one at a time, each takes a number of its own. */
    return engine->fit.count > 2 * seen || analysis->method == METHOD_MODEL ? NUMBERS_FOR_A_CURVE - 1 : seen - 1;
}

static void list_not_run(const struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    const struct dataset *data = analysis->data;
    uint16_t levels[DATASET_MAX_FACTORS] = {0};
    do {
        if (engine_place(analysis, levels) == DATASET_NONE && allowed_has(&engine->allowed, levels))
            *ARENA_PUSH(data->arena, engine->not_run, engine->not_run_count) =
                arena_copy(data->arena, levels, data->factor_count * sizeof *levels);
    } while (dataset_next_levels(data, levels));
}

/* A design with no more cells than its changes need, such as a ladder, shows nothing of how they interact. */
static size_t count_spare_cells(const struct analysis *analysis)
{
    const struct engine *engine = analysis->engine;
    size_t needed = 1, single = 0;
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        needed += find_known_levels(analysis, f);
    for (size_t place = 0; place < engine->fit.count; place++)
        single += dataset_count_changes(analysis->data, engine_levels(analysis, place)) <= 1;
    needed = needed > single ? needed : single;
    return engine->fit.count > needed ? engine->fit.count - needed : 0;
}

void prediction_prepare(const struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    const struct dataset *data = analysis->data;
    struct arena scratch = {0};
    allowed_mean(&engine->allowed, &scratch, &engine->combinations);
    arena_release(&scratch);
    size_t spare = count_spare_cells(analysis);
    engine->predicts =
        analysis->method == METHOD_MODEL || (spare >= FEWEST_SPARE_CELLS && 2 * spare >= data->factor_count);
    double not_run = engine->combinations - (double)engine->fit.count;
    if (analysis->method != METHOD_MODEL && not_run > 0 && not_run <= MAX_NOT_RUN &&
        2 * not_run < (double)engine->fit.count && dataset_combinations(data) <= MAX_WALKED)
        list_not_run(analysis);
}

bool prediction_knows(const struct analysis *analysis, struct model_sum sum)
{
    for (const struct model_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        for (const struct model_mix *mix = term->mixes; mix < term->mixes + term->count; mix++) {
            size_t known = 0;
            for (size_t i = 0; i < mix->count; i++)
                known += analysis->engine->known[mix->factor][mix->levels[i]];
            if (known < (mix->weights ? mix->count : 1))
                return false;
        }
    }
    return true;
}

const struct model *prediction_model(const struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    struct fit *fit = &engine->fit;
    if (fit->model)
        return fit->model;
    struct arena *arena = analysis->data->arena;
    struct model_request request = points_request(arena, analysis->data);
    struct model_point *points = ARENA_NEW(arena, struct model_point, fit->count);
    double inverse_repeats = 0, level = 0;
    for (const struct fitted_cell *cell = fit->cells; cell < fit->cells + fit->count; cell++) {
        inverse_repeats += 1 / (double)(cell->count * fit->count);
        level += fabs(cell->mean) / (double)fit->count;
    }
    bool repeated = analysis->method != METHOD_NONE;
    for (size_t place = 0; place < fit->count; place++)
        points[place] = (struct model_point){
            engine_levels(analysis, place), fit->cells[place].mean,
            .noise = repeated ? fit->noise / inverse_repeats / (double)fit->cells[place].count : 1};
    request.points = points;
    request.point_count = fit->count;
    request.for_intervals = true;
    request.usual_noise = repeated ? 0 : points_usual_noise(analysis->data, level);
    return fit->model = model_fit(arena, &request);
}

const struct model *analysis_model(const struct analysis *analysis)
{
    return analysis->engine->fit.model;
}

bool analysis_has_many_numbers(const struct analysis *analysis, size_t factor)
{
    return analysis->level_orders[factor].rising && analysis->data->factors[factor].level_count > ANALYSIS_FEW_NUMBERS;
}

bool analysis_is_scattered(const struct analysis *analysis)
{
    const struct engine *engine = analysis->engine;
    if (analysis->method == METHOD_MODEL)
        return (double)engine->fit.count < engine->combinations;
    return analysis->method > METHOD_WELCH && engine->predicts &&
           4 * (double)engine->fit.count < engine->combinations && engine->fit.count > 4 * analysis->data->factor_count;
}
