/* The best cell, less the changes that do not earn their place. Scattered trials seldom differ in one change alone, so
 * the model says what each adds to that very cell. */
#include <math.h>
#include <string.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/objective.h"

struct pruning {
    struct analysis *analysis;
    struct arena *scratch;
    const struct objective *objective;
    uint16_t *levels;
    uint64_t large; /* changes that stay in any case */
    double chance;  /* that a cell must have of working and keeping the limits */
};

static struct model_sum difference(const struct pruning *self, const uint16_t *from, const uint16_t *to)
{
    struct model_sum sum = {0};
    model_sum_add_cell(self->scratch, &sum, to, self->analysis->data->factor_count, 1);
    model_sum_add_cell(self->scratch, &sum, from, self->analysis->data->factor_count, -1);
    return sum;
}

static struct number gain_between(const struct pruning *self, const uint16_t *from, const uint16_t *to)
{
    const struct analysis *analysis = self->analysis;
    const struct objective *objective = self->objective;
    struct model_estimate step = model_estimate(objective->merit, difference(self, from, to), NULL);
    double end = model_cell_value(objective->merit, to), start = end - step.value, error = sqrt(step.variance);
    struct number gain = number_unknown();
    gain.tier = TIER_PREDICTED;
    gain.unmeasured = 1;
    gain.est = objective_value(objective, end) - objective_value(objective, start);
    gain.se = fabs(objective_value(objective, start + error) - objective_value(objective, start - error)) / 2;
    gain.df = objective->merit->df;
    number_infer(&gain, analysis->alpha, 0);
    /* Whether there is a gain is judged where the model's errors are even. */
    struct number merit = {.est = step.value, .se = error, .df = gain.df};
    number_infer(&merit, analysis->alpha, 0);
    gain.p = merit.p;
    gain.lo =
        objective_value(objective, end) - objective_value(objective, end - (analysis->sign > 0 ? merit.lo : merit.hi));
    gain.hi =
        objective_value(objective, end) - objective_value(objective, end - (analysis->sign > 0 ? merit.hi : merit.lo));
    number_add_percentages(&gain, analysis->linear, analysis->engine->reference);
    return gain;
}

static double chance_of(const struct pruning *self, const uint16_t *levels)
{
    return allowed_has(&self->analysis->engine->allowed, levels)
               ? objective_rate(self->scratch, self->objective, &levels, 1).chances[0]
               : 0;
}

/* The search's model is exact only near the top, so the analysis's own gives the large gains that it can prove,
 * and those that may be large since no good cell lacked them. */
static void find_large_gains(struct pruning *self, struct number *gains)
{
    const struct analysis *analysis = self->analysis;
    const struct dataset *data = analysis->data;
    for (size_t f = 0; f < data->factor_count; f++) {
        uint16_t *without = arena_copy(self->scratch, self->levels, data->factor_count * sizeof *without);
        without[f] = (uint16_t)data->factors[f].baseline;
        if (without[f] == self->levels[f] || !allowed_has(&analysis->engine->allowed, without))
            continue;
        struct number gain = weights_predict(analysis, difference(self, without, self->levels));
        bool proved = gain.p < analysis->alpha && analysis->sign * gain.est > quantities_margin(analysis);
        bool untried = analysis->confirmed && analysis->sign * gain.est > quantities_margin(analysis) / 2 &&
                       !objective_tried_without(self->objective, self->levels, f);
        /* An interval that reaches far below the top comes back from the search's scale much too wide. */
        if (proved || untried || 2 * (gain.hi - gain.lo) < gains[f].hi - gains[f].lo)
            gains[f] = gain;
        self->large |= proved || untried ? set_of(f) : 0;
    }
}

/* Finds what each change adds, and takes out the one that adds least if it may go. */
static bool prune_once(struct pruning *self, const uint16_t *best, struct recommendation *found)
{
    const struct analysis *analysis = self->analysis;
    const struct dataset *data = analysis->data;
    double margin = quantities_margin(analysis), least = INFINITY;
    size_t weakest = DATASET_NONE;
    found->changed = found->needed = 0;
    for (size_t f = 0; f < data->factor_count; f++) {
        uint16_t without[DATASET_MAX_FACTORS];
        memcpy(without, self->levels, data->factor_count * sizeof *without);
        without[f] = (uint16_t)data->factors[f].baseline;
        found->adds[f] = number_unknown();
        if (without[f] == self->levels[f])
            continue;
        found->changed |= set_of(f);
        if (allowed_has(&analysis->engine->allowed, without))
            found->adds[f] = gain_between(self, without, self->levels);
        double adds = analysis->sign * found->adds[f].est;
        if (set_has(self->large, f) ||
            (adds > margin / 5 && found->adds[f].p < analysis->alpha / (double)data->factor_count))
            continue;
        if (chance_of(self, without) < self->chance)
            found->needed |= set_of(f);
        else if (adds < least && analysis->sign * gain_between(self, without, best).est <= margin / 2) {
            least = adds;
            weakest = f;
        }
    }
    if (weakest != DATASET_NONE)
        self->levels[weakest] = (uint16_t)data->factors[weakest].baseline;
    return weakest != DATASET_NONE;
}

/* What the confirming trials gave, less what was taken out. */
static struct priced_cell price_from_confirmed(const struct pruning *self)
{
    const struct analysis *analysis = self->analysis;
    struct priced_cell cell = *analysis->confirmed;
    if (!memcmp(cell.levels, self->levels, analysis->data->factor_count * sizeof *cell.levels))
        return cell;
    struct number step = gain_between(self, cell.levels, self->levels), *gain = &cell.gain;
    double fresh = gain->se * gain->se, unknown = step.se * step.se;
    gain->tier = TIER_PREDICTED;
    gain->est += step.est;
    if (number_has_interval(gain)) {
        gain->df = pow(fresh + unknown, 2) / ((fresh > 0 ? fresh * fresh / gain->df : 0) + unknown * unknown / step.df);
        gain->se = sqrt(fresh + unknown);
        number_infer(gain, analysis->alpha, 0);
    }
    double reference = analysis->reference.value.value;
    number_add_percentages(gain, analysis->linear, fabs(reference));
    struct number level = *gain;
    double *ends[] = {&level.est, &level.lo, &level.hi};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        *ends[i] += analysis->linear ? reference : log(reference);
    return (struct priced_cell){self->levels, amount_of(analysis, &level), *gain};
}

/* By the model even where both cells were run, since this one was picked partly for its luck. */
static struct priced_cell price_by_model(const struct pruning *self)
{
    const struct analysis *analysis = self->analysis;
    struct model_sum level = {0}, gain = difference(self, analysis->reference.levels, self->levels);
    model_sum_add_cell(self->scratch, &level, self->levels, analysis->data->factor_count, 1);
    struct number value = weights_predict(analysis, level);
    return (struct priced_cell){self->levels, amount_of(analysis, &value), weights_predict(analysis, gain)};
}

static const uint16_t *find_best(const struct pruning *self)
{
    const struct dataset *data = self->analysis->data;
    struct prospects all = objective_explore(self->scratch, self->objective, NULL, 0, &(struct random){1});
    for (size_t i = 0; i < all.count; i++)
        if (!allowed_has(&self->analysis->engine->allowed, all.cells[i]))
            all.chances[i] = 0;
    size_t best = objective_best(self->objective, all, NULL);
    return best == DATASET_NONE || (data->limit_count && all.chances[best] < 0.5) ? NULL : all.cells[best];
}

void pruning_recommend(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    struct arena scratch = {0};
    struct pruning self = {analysis, &scratch, .objective = objective_fit(&scratch, data, analysis->metric, NULL)};
    const uint16_t *best = analysis->confirmed ? analysis->confirmed->levels : find_best(&self);
    analysis->beyond_limits = !best || (analysis->confirmed && !limits_kept(analysis, best));
    if (!analysis->beyond_limits) {
        struct recommendation found = {.adds = ARENA_NEW(data->arena, struct number, data->factor_count)};
        self.levels = arena_copy(data->arena, best, data->factor_count * sizeof *best);
        self.chance = fmin(chance_of(&self, best), OBJECTIVE_LIKELY) * (1 - 1e-9);
        find_large_gains(&self, found.adds);
        while (prune_once(&self, best, &found))
            continue;
        find_large_gains(&self, found.adds);
        found.cell = analysis->confirmed ? price_from_confirmed(&self) : price_by_model(&self);
        bool no_gain = !found.changed || !(analysis->sign * found.cell.gain.est > 0) ||
                       !(analysis->confirmed || found.cell.gain.p < analysis->alpha);
        if (no_gain && analysis->reference_is_baseline && limits_kept(analysis, analysis->reference.levels))
            found = (struct recommendation){analysis->reference, .adds = found.adds};
        analysis->recommended = arena_copy(data->arena, &found, sizeof found);
    }
    arena_release(&scratch);
}
