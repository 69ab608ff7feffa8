/* Effects, targets, and each factor's gain first and last. */
#include <math.h>
#include <string.h>

#include "experiments/analysis/corners.h"
#include "experiments/analysis/planning.h"

static void list_changes(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    for (size_t f = 0; f < data->factor_count; f++) {
        const struct factor *factor = &data->factors[f];
        for (size_t rank = 0; rank < factor->level_count; rank++) {
            size_t level = analysis->level_orders[f].rising ? analysis->level_orders[f].rising[rank] : rank;
            if (level == factor->baseline)
                continue;
            const char *full = arena_printf(data->arena, "%s=%s", factor->name, factor->levels[level]);
            const char *name = factor->level_count > 2 ? full : factor->name;
            *ARENA_PUSH(data->arena, analysis->changes, analysis->change_count) =
                (struct change){name, dataset_switch_state(factor->levels[level]) > 0 ? name : full, f, level,
                                .effect = number_unknown()};
        }
    }
}

static const struct change *choose_target(const struct analysis *analysis, size_t f)
{
    const struct factor *factor = &analysis->data->factors[f];
    const struct change *first = analysis->changes + analysis->engine->first_change[f];
    const struct change *end = analysis->changes + analysis->engine->first_change[f + 1];
    if (factor->level_count == 2)
        return first;

    const struct change *best =
        factor->target != factor->baseline ? analysis_change(analysis, f, factor->target) : first;
    for (const struct change *change = first; best->always_fails && change < end; change++)
        best = change;
    double best_gain = analysis->sign * best->effect.est;
    for (const struct change *change = first; change < end; change++) {
        double gain = analysis->sign * change->effect.est;
        if (isnan(best_gain) ? !isnan(gain) : gain > best_gain + 1000 * analysis->engine->fit.epsilon) {
            best = change;
            best_gain = gain;
        }
    }
    return best;
}

static void find_effects_and_targets(struct analysis *analysis, const struct analysis *lead)
{
    const struct dataset *data = analysis->data;
    struct engine *engine = analysis->engine;
    for (size_t i = 0; i < analysis->change_count; i++)
        analysis->changes[i].effect = corners_gain(analysis, corners_axis(analysis, &analysis->changes[i]));
    uint64_t failing = 0;
    analysis->credits = ARENA_NEW(data->arena, struct credit, data->factor_count);
    for (size_t f = 0; f < data->factor_count; f++) {
        analysis->credits[f].target =
            lead ? analysis->changes + (lead->credits[f].target - lead->changes) : choose_target(analysis, f);
        engine->targets[f] = (uint16_t)analysis->credits[f].target->level;
        failing |= analysis->credits[f].target->always_fails ? set_of(f) : 0;
    }
    engine->rules = rules_of(data, engine->targets, failing);
}

static void find_first_and_last(struct analysis *analysis, size_t f)
{
    struct credit *credit = &analysis->credits[f];
    credit->first = credit->last = credit->gap = credit->step = credit->shapley = number_unknown();
    credit->share = credit->least_pct = credit->most_pct = NAN;
    const struct rules *rules = &analysis->engine->rules;
    bool can_be_first = rules_before_first(rules, f, &credit->before_first);
    bool can_be_last = rules_before_last(rules, f, &credit->before_last);
    uint64_t early = credit->before_first, late = credit->before_last;
    if (can_be_first)
        credit->first = analysis_gain(analysis, early, early | set_of(f));
    if (can_be_last) {
        credit->last = analysis_gain(analysis, late, late | set_of(f));
        struct set_weight terms[] = {{late | set_of(f), 1}, {late, -1}, {early | set_of(f), -1}, {early, 1}};
        credit->gap = weights_of_sets(analysis, terms, COUNT_OF(terms), TIER_PREDICTED);
    } else {
        credit->before_last = early;
    }
}

static void find_cell_means(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        struct number level = number_unknown();
        if (analysis->summaries[cell].used) {
            weights_add_cell(analysis, data->cells[cell].levels, 1);
            level = weights_estimate(analysis, TIER_MEASURED);
        }
        analysis->summaries[cell].mean = amount_of(analysis, &level);
    }
}

/* On the linear scale, percentages and the margin are shares of the baseline. */
static void find_baseline(struct analysis *analysis)
{
    struct engine *engine = analysis->engine;
    engine->reference = NAN;
    analysis->baseline = analysis_value(analysis, 0);
    if (fabs(analysis->baseline.value) > engine->fit.epsilon)
        engine->reference = fabs(analysis->baseline.value);
    analysis->margin = dataset_margin(analysis->data->settings, engine->reference);
}

double quantities_margin(const struct analysis *analysis)
{
    return isnan(analysis->margin) ? 0 : analysis->margin;
}

/* A cell that cannot exist has no value. */
static void find_total(struct analysis *analysis)
{
    uint64_t all = analysis_all(analysis);
    analysis->total = number_unknown();
    analysis->all_on = amount_of(analysis, &analysis->total);
    if (!analysis_allows(analysis, all) || (!all && analysis->data->factor_count))
        return;
    analysis->all_on = analysis_value(analysis, all);
    analysis->total = analysis_gain(analysis, 0, all);
}

static bool check_size(const struct analysis *analysis, struct error *err)
{
    const struct dataset *data = analysis->data;
    if (analysis->engine->first_change[data->factor_count] <= ANALYSIS_MAX_CHANGES)
        return true;
    const struct factor *largest = data->factors;
    for (size_t f = 1; f < data->factor_count; f++)
        if (data->factors[f].level_count > largest->level_count)
            largest = &data->factors[f];
    return error_input(err,
                       "%s: '%s' has %zu levels, and all factors together may have %d beside their baselines; "
                       "leave it out of --factors",
                       data->title, largest->name, largest->level_count, ANALYSIS_MAX_CHANGES);
}

static bool find_means(struct analysis *out, size_t part_count, struct error *err)
{
    const struct dataset *data = out->data;
    out->engine = ARENA_NEW(data->arena, struct engine, 1);
    struct level_order *orders = ARENA_NEW(data->arena, struct level_order, data->factor_count);
    for (size_t f = 0; f < data->factor_count; f++) {
        orders[f] = numeric_order(data->arena, &data->factors[f]);
        out->engine->first_change[f + 1] = out->engine->first_change[f] + data->factors[f].level_count - 1;
    }
    out->level_orders = orders;
    out->engine->part_count = part_count;
    out->linear = data->settings.linear;
    out->sign = out->metric->lower_is_better ? -1 : 1;
    out->alpha = planning_alpha(data->settings);

    if (!check_size(out, err) || !fit_cells(out, &out->engine->fit, err))
        return false;
    weights_prepare(out);
    return true;
}

bool quantities_only_means(const struct dataset *data, struct analysis *out, struct error *err)
{
    *out = (struct analysis){.data = data, .metric = data->metrics, .label = ""};
    return find_means(out, 1, err);
}

bool quantities_find(struct analysis *out, size_t part_count, const struct analysis *lead, struct error *err)
{
    const struct dataset *data = out->data;
    if (!find_means(out, part_count, err))
        return false;
    list_changes(out);
    failures_find(out);
    out->engine->allowed = allowed_of(data, out->failing_levels, out->failing_level_count);
    prediction_prepare(out);
    find_baseline(out);
    if (data->settings.depth == DEPTH_ALL)
        find_cell_means(out);
    find_effects_and_targets(out, lead);
    pairs_find(out);
    conditions_find(out);
    find_total(out);
    for (size_t f = 0; f < data->factor_count; f++)
        find_first_and_last(out, f);
    orders_find(out);
    return true;
}
