/* From weights to an estimate, a tier and an interval. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/additive.h"
#include "experiments/analysis/distribution.h"
#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"

static const double NO_WEIGHT = 1e-9;
/* With more cells than this, one that missed a round no longer sets the degrees of freedom alone. */
enum {
    FEW_CELLS = 8
};

/* Whether the luck of some build is left in the sum in hand: it cancels where each build's weights add up to 0. */
static bool rests_on_builds(const struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    const struct weights *weights = &analysis->engine->weights;
    struct arena arena = {0};
    struct dataset builds = {.arena = &arena, .factor_count = data->factor_count};
    double *sums = ARENA_NEW(&arena, double, weights->count);
    for (const struct weight *weight = weights->run; weight < weights->run + weights->count; weight++) {
        const uint16_t *own = engine_levels(analysis, weight->place);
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

static void find_error(const struct analysis *analysis, struct number *number)
{
    static void (*const errors[])(const struct engine *, struct number *) = {
        [METHOD_BY_ROUND] = error_by_round,        [METHOD_RESIDUALS] = error_by_residuals,
        [METHOD_WELCH] = error_by_welch,           [METHOD_POOLED] = error_by_common_variance,
        [METHOD_LENTH] = error_by_common_variance, [METHOD_MODEL] = error_by_common_variance,
    };
    const struct engine *engine = analysis->engine;
    number->est = sum_in_hand(engine);
    number->weight_squares = 0;
    for (size_t i = 0; i < engine->weights.count; i++)
        number->weight_squares += engine->weights.run[i].value * engine->weights.run[i].value;
    if (number->tier == TIER_ASSUMED || analysis->method == METHOD_NONE)
        return;
    errors[analysis->method](engine, number);
    if (engine->fit.layouts && rests_on_builds(analysis))
        error_by_layout(analysis, number);
}

/* Puts ADDED, one for each place, on top of the weights that stay. */
static void add_to_weights(struct engine *engine, double *added)
{
    struct weights *weights = &engine->weights;
    for (size_t i = 0; !weights->whole && i < weights->count; i++)
        added[weights->run[i].place] += weights->run[i].value;
    weights->count = 0;
    for (size_t place = 0; place < engine->fit.count; place++)
        if (added[place] != 0)
            weights->run[weights->count++] = (struct weight){place, added[place]};
}

static const struct additive *additive_of(const struct analysis *analysis)
{
    if (!analysis->engine->additive)
        analysis->engine->additive = additive_fit(analysis);
    return analysis->engine->additive;
}

static void assume(const struct analysis *analysis, struct number *number)
{
    struct weights *weights = &analysis->engine->weights;
    double *added = ARENA_NEW(&weights->arena, double, analysis->engine->fit.count);
    if (!additive_weights(additive_of(analysis), weights->missing, added))
        return;
    add_to_weights(analysis->engine, added);
    number->tier = TIER_ASSUMED;
    find_error(analysis, number);
}

static void make_whole(const struct analysis *analysis)
{
    struct weights *weights = &analysis->engine->weights;
    for (size_t i = 0; !weights->whole && i < weights->count; i++)
        model_sum_add_cell(&weights->arena, &weights->missing, engine_levels(analysis, weights->run[i].place),
                           analysis->data->factor_count, weights->run[i].value);
    weights->whole = true;
}

/* The model moves the weight of the cells that were not run onto those that were. The error is then the noise of that
 * sum, found as for any other, and what the model would not know even without noise. */
static void predict_with_weights(const struct analysis *analysis, const struct model *model, struct number *number)
{
    struct engine *engine = analysis->engine;
    double *own = ARENA_NEW(&engine->weights.arena, double, model->count);
    double *added = ARENA_NEW(&engine->weights.arena, double, engine->fit.count);
    struct model_estimate estimate = model_estimate(model, engine->weights.missing, own);
    for (size_t i = 0; i < model->count; i++)
        added[model->indexes[i]] = own[i];
    add_to_weights(engine, added);
    find_error(analysis, number);
    if (analysis->method == METHOD_NONE)
        number->se = sqrt(model->noise * number->weight_squares);
    double noise = number->se * number->se, noise_df = number->df > 0 ? number->df : model->df;
    number->ignorance = sqrt(estimate.ignorance);
    number->se = sqrt(noise + estimate.ignorance);
    number->df = pow(number->se, 4) / (noise * noise / noise_df + estimate.ignorance * estimate.ignorance / model->df);
}

static void predict(const struct analysis *analysis, struct number *number)
{
    struct weights *weights = &analysis->engine->weights;
    number->tier = TIER_PREDICTED;
    if (analysis->data->settings.depth == DEPTH_TIERS) {
        number->est = 0;
        number->weight_squares =
            weights->squares > 0 ? weights->squares : weights->missing_size + (double)weights->count;
        return;
    }
    const struct model *model = prediction_model(analysis);
    if (analysis->method == METHOD_MODEL)
        make_whole(analysis);
    if (!weights->whole || analysis->method <= METHOD_WELCH) {
        predict_with_weights(analysis, model, number);
        return;
    }
    struct model_estimate estimate = model_estimate(model, weights->missing, NULL);
    number->est = estimate.value;
    number->ignorance = number->se = sqrt(estimate.variance);
    number->df = model->df;
    number->weight_squares = weights->squares;
}

/* In a chosen design the trials' drift was taken out by the model, which alone knows how well. */
static void measure(const struct analysis *analysis, struct number *number)
{
    struct weights *weights = &analysis->engine->weights;
    number->tier = TIER_MEASURED;
    find_error(analysis, number);
    if (analysis->method != METHOD_MODEL || weights->count > WEIGHTS_MAX_LISTED)
        return;
    make_whole(analysis);
    number->se = fmax(number->se, sqrt(model_estimate(prediction_model(analysis), weights->missing, NULL).variance));
}

static double unmeasured_share(const struct weights *weights)
{
    double size = weights->missing_size;
    for (size_t i = 0; i < weights->count; i++)
        size += fabs(weights->run[i].value);
    return size > 0 ? weights->missing_size / size : 0;
}

struct number weights_estimate(const struct analysis *analysis, enum tier weakest)
{
    struct engine *engine = analysis->engine;
    struct weights *weights = &engine->weights;
    struct number number = number_unknown();
    double unmeasured = unmeasured_share(weights);
    if (!weights->missing.count)
        measure(analysis, &number);
    else if (weakest == TIER_MEASURED || !engine->known[0] || !prediction_knows(analysis, weights->missing))
        number.tier = TIER_UNKNOWN;
    else if (engine->predicts || weights->vouched)
        predict(analysis, &number);
    else if (weakest == TIER_ASSUMED)
        assume(analysis, &number);
    if (number_known(&number)) {
        number.unmeasured = unmeasured;
        if (number_has_interval(&number))
            number_infer(&number, analysis->alpha, engine->fit.epsilon);
        number_add_percentages(&number, analysis->linear, engine->reference);
    }
    if (analysis->data->settings.depth == DEPTH_VERDICTS && weights->whole)
        number.sum = model_sum_copy(analysis->data->arena, weights->missing);
    arena_release(&weights->arena);
    *weights = (struct weights){.run = weights->run};
    return number;
}

struct number weights_predict(const struct analysis *analysis, struct model_sum sum)
{
    struct weights *weights = &analysis->engine->weights;
    weights->missing = sum;
    weights->missing_size = 1;
    weights->whole = true;
    return weights_estimate(analysis, TIER_PREDICTED);
}

struct amount amount_of(const struct analysis *analysis, const struct number *level)
{
    if (analysis->linear)
        return (struct amount){level->tier, level->est, level->lo, level->hi};
    return (struct amount){level->tier, exp(level->est), exp(level->lo), exp(level->hi)};
}

double analysis_quick_gain(const struct analysis *analysis, uint64_t set, enum tier *tier)
{
    const struct engine *engine = analysis->engine;
    size_t factor_count = analysis->data->factor_count;
    uint16_t levels[2][DATASET_MAX_FACTORS];
    struct model_mix mixes[2][DATASET_MAX_FACTORS];
    struct model_term terms[2];
    struct model_sum missing = {terms, 0};
    double gain = 0;
    for (size_t end = 0; set && end < 2; end++) {
        uint16_t *own = levels[missing.count];
        analysis_levels(analysis, end ? set : 0, own);
        size_t place = engine_place(analysis, own);
        if (place != DATASET_NONE) {
            gain += (end ? 1 : -1) * engine->fit.cells[place].mean;
            continue;
        }
        for (size_t f = 0; f < factor_count; f++)
            mixes[missing.count][f] = (struct model_mix){f, &own[f], .count = 1};
        terms[missing.count] = (struct model_term){end ? 1 : -1, mixes[missing.count], factor_count};
        missing.count++;
    }
    if (missing.count && !prediction_knows(analysis, missing))
        gain = NAN;
    else if (missing.count && !engine->predicts)
        gain += additive_value(additive_of(analysis), missing);
    else
        for (size_t i = 0; analysis->data->settings.depth != DEPTH_TIERS && i < missing.count; i++)
            gain += terms[i].weight * model_cell_value(prediction_model(analysis), levels[i]);
    *tier = !missing.count     ? TIER_MEASURED
            : isnan(gain)      ? TIER_UNKNOWN
            : engine->predicts ? TIER_PREDICTED
                               : TIER_ASSUMED;
    return gain;
}
