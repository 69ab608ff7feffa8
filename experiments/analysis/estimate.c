/* From weights to an estimate, a tier and an interval. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/distribution.h"
#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"

static const double NO_WEIGHT = 1e-9;
/* With more cells than this, one that missed a round no longer sets the degrees of freedom alone. */
enum {
    FEW_CELLS = 8
};

/* The model of a tier, or NULL if there is none. */
static const struct stand_in *stand_in_for(const struct analysis *analysis, enum tier tier)
{
    struct engine *engine = analysis->engine;
    struct arena *arena = analysis->data->arena;
    struct stand_in *stand_in = &engine->stand_ins[tier - TIER_PREDICTED];
    if (tier == TIER_PREDICTED && !engine->columns.paired)
        return NULL;
    if (stand_in->model)
        return stand_in;

    size_t size = tier == TIER_PREDICTED ? engine->columns.count : 1 + engine->columns.change_count;
    const struct model_row *rows = engine_rows(analysis);
    stand_in->model = model_new(arena, rows, engine->fit.count, size);
    stand_in->coefficients = ARENA_NEW(arena, double, size);
    double *side = memory_new(size, sizeof *side);
    for (size_t place = 0; place < engine->fit.count; place++)
        model_row_add(rows[place], engine->fit.cells[place].mean, side, size);
    model_solve(stand_in->model, side, stand_in->coefficients);
    free(side);
    return stand_in;
}

/* Moves the weight of the cells that were not run onto those that were, spread as thinly as the model allows. */
static void spread_missing(const struct analysis *analysis, const struct model *model)
{
    struct engine *engine = analysis->engine;
    struct weights *weights = &engine->weights;
    double *solution = memory_new(model->size, sizeof *solution), *own = memory_new(engine->fit.count, sizeof *own);
    model_solve(model, weights->missing, solution);
    for (size_t i = 0; i < weights->count; i++)
        own[weights->run[i].place] = weights->run[i].value;
    weights->count = engine->fit.count;
    for (size_t place = 0; place < weights->count; place++) {
        double added = model_row_dot(engine->rows[place], solution, model->size);
        weights->run[place] = (struct weight){place, own[place] + added};
    }
    free(own);
    free(solution);
}

static enum tier complete_weights(const struct analysis *analysis, enum tier weakest)
{
    for (enum tier tier = TIER_PREDICTED; tier <= weakest; tier++) {
        const struct stand_in *stand_in = stand_in_for(analysis, tier);
        if (stand_in && model_reaches(stand_in->model, analysis->engine->weights.missing)) {
            spread_missing(analysis, stand_in->model);
            return tier;
        }
    }
    return TIER_UNKNOWN;
}

/* Whether the luck of some build is left in the sum in hand: it cancels where each build's weights add up to 0. */
static bool rests_on_builds(const struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    const struct weights *weights = &analysis->engine->weights;
    struct arena arena = {0};
    struct dataset builds = {.arena = &arena, .factor_count = data->factor_count};
    double *sums = ARENA_NEW(&arena, double, weights->count);
    for (const struct weight *weight = weights->run; weight < weights->run + weights->count; weight++) {
        const uint16_t *own = data->cells[analysis->engine->fit.cells[weight->place].cell].levels;
        uint16_t levels[DATASET_MAX_FACTORS] = {0};
        for (size_t f = 0; f < data->factor_count; f++)
            levels[f] = data->factors[f].layouts ? own[f] : 0;
        sums[dataset_add_cell(&builds, levels)] += weight->value;
    }
    bool rests = false;
    for (size_t i = 0; i < builds.cell_count; i++)
        rests |= fabs(sums[i]) > 1e-6;
    arena_release(&arena);
    return rests;
}

/* Rounds that share a layout are one cluster, with Bell and McCaffrey's correction. It follows error_by_round. */
static void error_by_layout(const struct analysis *analysis, struct number *number)
{
    const struct engine *engine = analysis->engine;
    double rounds = (double)engine->fit.rounds, mean = sample_mean(engine->refits, engine->fit.rounds);
    double variance = 0, clusters = 0;
    for (size_t layout = 0; layout < analysis->data->settings.layouts; layout++) {
        double sum = 0, size = 0;
        for (size_t r = 0; r < engine->fit.rounds; r++) {
            size += engine->fit.layouts[r] == layout;
            sum += engine->fit.layouts[r] == layout ? (engine->refits[r] - mean) * (rounds - 1) / rounds : 0;
        }
        variance += sum * sum / (1 - size / rounds);
        clusters += size > 0;
    }
    number->se = sqrt(variance);
    number->df = fmin(number->df, clusters - 1);
}

static void error_by_round(const struct engine *engine, struct number *number)
{
    const struct fit *fit = &engine->fit;
    size_t rounds = fit->rounds, fewest = rounds, weighted_cells = 0;
    double lacking = 0; /* rounds that the cells missed, weighted */
    memset(engine->refits, 0, rounds * sizeof *engine->refits);
    for (size_t i = 0; i < engine->weights.count; i++) {
        struct weight weight = engine->weights.run[i];
        for (size_t r = 0; r < rounds; r++)
            engine->refits[r] += weight.value * fit->shifts[weight.place * rounds + r];
        if (fabs(weight.value) <= NO_WEIGHT)
            continue;
        weighted_cells++;
        size_t count = fit->cells[weight.place].count;
        if (count < rounds) {
            fewest = count < fewest ? count : fewest;
            lacking += weight.value * weight.value * (double)(rounds - count);
        }
    }
    number->se = sqrt((double)(rounds - 1) / (double)rounds * sample_squares(engine->refits, rounds));
    number->df = (weighted_cells > FEW_CELLS ? (double)rounds - lacking / number->weight_squares : (double)fewest) - 1;
}

static void error_by_welch(const struct engine *engine, struct number *number)
{
    double variance = 0, spread = 0;
    for (size_t i = 0; i < engine->weights.count; i++) {
        struct weight weight = engine->weights.run[i];
        const struct fitted_cell *cell = &engine->fit.cells[weight.place];
        variance += weight.value * weight.value * cell->noise / (double)cell->count;
    }
    for (size_t i = 0; variance > 0 && i < engine->weights.count; i++) {
        struct weight weight = engine->weights.run[i];
        const struct fitted_cell *cell = &engine->fit.cells[weight.place];
        double share = weight.value * weight.value * cell->noise / (double)cell->count / variance;
        spread += share * share / (double)(cell->count - 1);
    }
    number->se = sqrt(variance);
    number->df = spread > 0 ? 1 / spread : NAN;
}

/* The drift cancels only in a sum whose weights add up to 0. */
static void error_by_residuals(const struct engine *engine, struct number *number)
{
    double sum = 0, cells = (double)engine->fit.count;
    for (size_t i = 0; i < engine->weights.count; i++)
        sum += engine->weights.run[i].value;
    if (fabs(sum) > 1e-6) {
        error_by_round(engine, number);
        return;
    }
    error_by_welch(engine, number);
    number->df = fmax(number->df * (cells - 1) / cells, 1);
}

static void error_by_common_variance(const struct engine *engine, struct number *number)
{
    double sum = 0;
    for (size_t i = 0; i < engine->weights.count; i++) {
        struct weight weight = engine->weights.run[i];
        sum += weight.value * weight.value / (double)engine->fit.cells[weight.place].count;
    }
    number->se = sqrt(engine->fit.variance * sum);
    number->df = engine->fit.df;
}

void number_infer(struct number *number, double alpha, double epsilon)
{
    if (number->se <= epsilon) {
        number->se = 0;
        number->df = NAN;
        number->lo = number->hi = number->est;
        number->p = fabs(number->est) <= 1000 * epsilon;
        return;
    }
    double reach = distribution_t_above(alpha / 2, number->df) * number->se;
    number->lo = number->est - reach;
    number->hi = number->est + reach;
    number->p = distribution_t_beyond(number->est / number->se, number->df);
}

static double percentage(double difference, bool linear, double reference)
{
    return linear ? 100 * difference / reference : 100 * expm1(difference);
}

double analysis_pct(const struct analysis *analysis, double difference)
{
    return percentage(difference, analysis->linear, analysis->engine->reference);
}

void number_add_percentages(struct number *number, bool linear, double reference)
{
    number->pct = percentage(number->est, linear, reference);
    number->pct_lo = percentage(number->lo, linear, reference);
    number->pct_hi = percentage(number->hi, linear, reference);
}

struct number analysis_picked(const struct analysis *analysis, struct number number, double choices)
{
    if (choices > 1 && number.se > 0) {
        number_infer(&number, analysis->alpha / choices, 0);
        number.p = fmin(number.p * choices, 1);
        number_add_percentages(&number, analysis->linear, analysis->engine->reference);
    }
    return number;
}

static double sum_in_hand(const struct engine *engine)
{
    double sum = 0;
    for (size_t i = 0; i < engine->weights.count; i++)
        sum += engine->weights.run[i].value * engine->fit.cells[engine->weights.run[i].place].mean;
    return sum;
}

double weights_p_by_residuals(const struct analysis *analysis)
{
    struct number number = {.est = sum_in_hand(analysis->engine)};
    error_by_residuals(analysis->engine, &number);
    number_infer(&number, analysis->alpha, analysis->engine->fit.epsilon);
    return number.p;
}

static void evaluate(const struct analysis *analysis, struct number *number)
{
    static void (*const errors[])(const struct engine *, struct number *) = {
        [METHOD_BY_ROUND] = error_by_round,        [METHOD_RESIDUALS] = error_by_residuals,
        [METHOD_WELCH] = error_by_welch,           [METHOD_POOLED] = error_by_common_variance,
        [METHOD_LENTH] = error_by_common_variance,
    };
    const struct engine *engine = analysis->engine;
    number->est = sum_in_hand(engine);
    number->weight_squares = 0;
    for (size_t i = 0; i < engine->weights.count; i++)
        number->weight_squares += engine->weights.run[i].value * engine->weights.run[i].value;
    if (number->tier != TIER_ASSUMED && analysis->method != METHOD_NONE) {
        errors[analysis->method](engine, number);
        if (engine->fit.layouts && rests_on_builds(analysis))
            error_by_layout(analysis, number);
        number_infer(number, analysis->alpha, engine->fit.epsilon);
    }
    number_add_percentages(number, analysis->linear, engine->reference);
}

static double unmeasured_share(const struct weights *weights)
{
    double size = weights->missing_size;
    for (size_t i = 0; i < weights->count; i++)
        size += fabs(weights->run[i].value);
    return weights->missing_size / size;
}

struct number weights_estimate(const struct analysis *analysis, enum tier weakest)
{
    struct weights *weights = &analysis->engine->weights;
    struct number number = number_unknown();
    double unmeasured = 0;
    number.tier = TIER_MEASURED;
    if (weights->missing_size > 0) {
        unmeasured = unmeasured_share(weights);
        number.tier = complete_weights(analysis, weakest);
        memset(weights->missing, 0, analysis->engine->columns.count * sizeof *weights->missing);
    }
    if (number_known(&number)) {
        number.unmeasured = unmeasured;
        evaluate(analysis, &number);
    }
    weights->count = 0;
    weights->missing_size = 0;
    return number;
}

struct amount amount_of(const struct analysis *analysis, const struct number *level)
{
    if (analysis->linear)
        return (struct amount){level->tier, level->est, level->lo, level->hi};
    return (struct amount){level->tier, exp(level->est), exp(level->lo), exp(level->hi)};
}

/* Adds SIGN times the set's mean to *KNOWN if it was run, and gives an empty row; else gives its row. */
static struct model_row mean_or_row(const struct analysis *analysis, uint64_t set, double sign, double *known,
                                    uint16_t *storage)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    analysis_levels(analysis, set, levels);
    size_t place = engine_place(analysis, levels);
    if (place == DATASET_NONE)
        return columns_row(&analysis->engine->columns, levels, storage);
    *known += sign * analysis->engine->fit.cells[place].mean;
    return (struct model_row){0};
}

/* The weights that spread_missing adds give the same sum as the model's coefficients do, and those need no pass over
 * the cells. */
double analysis_quick_gain(const struct analysis *analysis, uint64_t set, enum tier *tier)
{
    *tier = TIER_MEASURED;
    if (!set)
        return 0;
    uint16_t to_storage[MODEL_LONGEST_ROW], from_storage[MODEL_LONGEST_ROW];
    double known = 0;
    struct model_row to = mean_or_row(analysis, set, 1, &known, to_storage);
    struct model_row from = mean_or_row(analysis, 0, -1, &known, from_storage);
    if (!to.count && !from.count)
        return known;
    for (*tier = TIER_PREDICTED; *tier != TIER_UNKNOWN; ++*tier) {
        const struct stand_in *stand_in = stand_in_for(analysis, *tier);
        if (!stand_in || !model_reaches_difference(stand_in->model, to, from))
            continue;
        size_t size = stand_in->model->size;
        return known + model_row_dot(to, stand_in->coefficients, size) -
               model_row_dot(from, stand_in->coefficients, size);
    }
    return NAN;
}
