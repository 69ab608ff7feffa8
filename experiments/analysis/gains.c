#include "experiments/analysis/gains.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/distribution.h"

static struct gains list_gains(const struct analysis *analysis, const struct change *change, struct arena *scratch)
{
    const struct dataset *data = analysis->data;
    const struct fit *fit = &analysis->engine->fit;
    const uint16_t *own = analysis->engine->levels + change->factor * fit->count;
    struct gains gains = {0};
    for (size_t with = 0; with < fit->count; with++) {
        if (own[with] != change->level)
            continue;
        uint16_t levels[DATASET_MAX_FACTORS];
        memcpy(levels, engine_levels(analysis, with), data->factor_count * sizeof *levels);
        levels[change->factor] = (uint16_t)data->factors[change->factor].baseline;
        for (size_t i = 0; i < change->companion_count; i++)
            levels[change->companions[i].factor] = (uint16_t)data->factors[change->companions[i].factor].baseline;
        size_t without = engine_place(analysis, levels);
        if (without != DATASET_NONE)
            *ARENA_PUSH(scratch, gains.items, gains.count) =
                (struct gain){(uint32_t)without, (uint32_t)with, fit->cells[with].mean - fit->cells[without].mean};
    }
    return gains;
}

/* The only level of FACTOR that the constraints allow beside the change, or else its baseline. */
static size_t level_forced(const struct dataset *data, const struct change *change, size_t factor)
{
    size_t level_count = data->factors[factor].level_count, left = level_count, forced = 0;
    bool *forbidden = memory_new(level_count, sizeof *forbidden);
    for (size_t i = 0; i < data->exclusion_count; i++) {
        const struct dataset_term *terms = data->exclusions[i].terms;
        for (size_t own = 0; data->exclusions[i].term_count == 2 && own < 2; own++) {
            if (terms[own].factor != change->factor || terms[own].level != change->level ||
                terms[!own].factor != factor || forbidden[terms[!own].level])
                continue;
            forbidden[terms[!own].level] = true;
            left--;
        }
    }
    while (left == 1 && forbidden[forced])
        forced++;
    free(forbidden);
    return left == 1 ? forced : data->factors[factor].baseline;
}

static void find_companions(const struct analysis *analysis, struct change *change)
{
    const struct dataset *data = analysis->data;
    for (size_t f = 0; data->exclusion_count && f < data->factor_count; f++) {
        size_t level = level_forced(data, change, f);
        if (level == data->factors[f].baseline)
            continue;
        *ARENA_PUSH(data->arena, change->companions, change->companion_count) = (struct dataset_term){f, level};
        change->repeats_earlier |= f < change->factor && level_forced(data, analysis_change(analysis, f, level),
                                                                      change->factor) == change->level;
    }
}

struct gains gains_of(const struct analysis *analysis, struct change *change, struct arena *scratch)
{
    struct gains gains = list_gains(analysis, change, scratch);
    if (gains.count)
        return gains;
    find_companions(analysis, change);
    return change->companion_count ? list_gains(analysis, change, scratch) : gains;
}

static void add_weights(const struct analysis *analysis, struct gains gains, double each)
{
    for (size_t i = 0; i < gains.count; i++) {
        weights_add_place(analysis, gains.items[i].with, each);
        weights_add_place(analysis, gains.items[i].without, -each);
    }
}

struct number gains_mean(const struct analysis *analysis, const struct gains *lists, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += lists[i].count;
    for (size_t i = 0; i < count; i++)
        add_weights(analysis, lists[i], 1 / (double)total);
    return weights_estimate(analysis, TIER_MEASURED);
}

static double mean_of(struct gains gains)
{
    double sum = 0;
    for (size_t i = 0; i < gains.count; i++)
        sum += gains.items[i].value;
    return sum / (double)gains.count;
}

static double squares_of(struct gains gains)
{
    double mean = mean_of(gains), squares = 0;
    for (size_t i = 0; i < gains.count; i++)
        squares += (gains.items[i].value - mean) * (gains.items[i].value - mean);
    return squares;
}

/* Welch's test of DIFFERENCE, a sum of the lists' means with any signs, against the scatter within the lists. */
static double p_by_scatter(const struct analysis *analysis, const struct gains *lists, size_t count, double difference)
{
    double variance = 0, spread = 0;
    for (size_t i = 0; i < count; i++) {
        double size = (double)lists[i].count;
        if (size < 2)
            return NAN;
        double own = squares_of(lists[i]) / (size - 1) / size;
        variance += own;
        spread += own * own / (size - 1);
    }
    struct number number = {.est = difference, .se = sqrt(variance), .df = variance * variance / spread};
    number_infer(&number, analysis->alpha, analysis->engine->fit.epsilon);
    return number.p;
}

double gains_p(const struct analysis *analysis, struct gains gains, const struct number *mean)
{
    return analysis->method == METHOD_NONE ? p_by_scatter(analysis, &gains, 1, mean->est) : mean->p;
}

bool gains_differ(const struct analysis *analysis, const struct gains *lists, size_t count, double choices)
{
    static const double signs[] = {1, -1, -1, 1};
    double difference = 0;
    for (size_t i = 0; i < count; i++)
        difference += signs[i] * mean_of(lists[i]);
    if (!(fabs(difference) > quantities_margin(analysis) + 1000 * analysis->engine->fit.epsilon))
        return false;
    double alpha = analysis->alpha / (double)(analysis->change_count * analysis->engine->part_count);
    if (analysis->method == METHOD_NONE)
        return p_by_scatter(analysis, lists, count, difference) < alpha / choices;

    for (size_t i = 0; i < count; i++)
        add_weights(analysis, lists[i], signs[i] / (double)lists[i].count);
    if (analysis->method != METHOD_BY_ROUND)
        return weights_estimate(analysis, TIER_MEASURED).p < alpha / choices;
    /* A few rounds cannot prove one of thousands of choices, and the residuals know nothing of shared boots. So the
     * residuals answer for the choosing, and the rounds must agree as they would for a pair. */
    double by_residuals = weights_p_by_residuals(analysis), pairs = (double)(analysis->data->factor_count - 1) / 2;
    return weights_estimate(analysis, TIER_MEASURED).p < alpha / fmax(pairs, 1) && by_residuals < alpha / choices;
}

double gains_steady_saving_s(const struct analysis *analysis, struct gains gains)
{
    const struct fit *fit = &analysis->engine->fit;
    struct metric_kind kind = analysis->metric->kind;
    if (analysis->linear || kind.unit_s == 0 || gains.count < 3)
        return NAN;
    double power = kind.sort == METRIC_RATE ? -1 : 1, saving = 0, squares = 0;
    /* Gauss and Newton's method, on ln(time with) = ln(time without - saving). */
    for (int step = 0; step < 50; step++) {
        double slope = 0, curvature = 0, shortest = INFINITY;
        squares = 0;
        for (size_t i = 0; i < gains.count; i++) {
            double time = exp(power * fit->cells[gains.items[i].without].mean);
            double miss = power * gains.items[i].value - log1p(-saving / time), left = time - saving;
            slope -= miss / left;
            curvature += 1 / (left * left);
            squares += miss * miss;
            shortest = fmin(shortest, left);
        }
        saving += fmin(slope / curvature, shortest / 2);
        if (fabs(slope / curvature) < 1e-4 * shortest)
            break;
    }
    double df = (double)gains.count - 1;
    bool within_noise =
        !(fit->noise > 0) || distribution_f_beyond(squares / df / (2 * fit->noise), df, fit->noise_df) > 0.01;
    return within_noise && squares < (fit->noise > 0 ? 0.25 : 0.05) * squares_of(gains) ? saving * kind.unit_s : NAN;
}
