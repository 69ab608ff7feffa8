/* The cell to use. The best of many cells is on top partly by luck, so each of its changes must show, over all of its
 * comparisons under that cell's conditions, that it has earned its place; and so may any change that it lacks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/analysis/engine.h"

enum {
    MAX_PASSES = 8 /* conditions can chase each other in a circle */
};

struct cell {
    uint16_t levels[DATASET_MAX_FACTORS];
};

struct search {
    const struct analysis *analysis;
    bool only_measured;
    size_t order[DATASET_MAX_FACTORS]; /* of the factors: of two that do one job, the earlier is dropped */
};

static struct cell cell_of(const struct dataset *data, const uint16_t *levels)
{
    struct cell cell = {0};
    for (size_t f = 0; f < data->factor_count; f++)
        cell.levels[f] = levels[f];
    return cell;
}

static struct priced_cell price(const struct analysis *analysis, const uint16_t *levels)
{
    weights_add_cell(analysis, levels, 1);
    struct number level = weights_estimate(analysis, TIER_ASSUMED);
    const uint16_t *reference = analysis->reference.levels ? analysis->reference.levels : levels;
    return (struct priced_cell){
        arena_copy(analysis->data->arena, levels, analysis->data->factor_count * sizeof *levels),
        amount_of(analysis, &level), analysis_levels_gain(analysis, reference, levels)};
}

/* What CHANGE gains beside the other factors' LEVELS, towards the better; NAN unless it has earned a place there. */
static double worth(const struct analysis *analysis, const struct change *change, const uint16_t *levels)
{
    enum verdict verdict = change->effect.verdict;
    if (change->always_fails || change->unreliable || change->repeats_earlier || verdict == VERDICT_WORSE ||
        verdict == VERDICT_EQUIVALENT)
        return NAN;
    const struct condition *leaf = conditions_leaf(change, levels);
    double average = analysis->sign * change->effect.est, gain = leaf ? analysis->sign * leaf->gain.est : NAN;
    if (verdict != VERDICT_BETTER)
        return leaf && leaf->sure && gain > quantities_margin(analysis) ? gain : NAN;
    if (!leaf || !leaf->parent)
        return average;
    /* What a ceiling hides is back as soon as the ceiling is lifted. */
    if (analysis->explanation.account == ACCOUNT_CEILING && !(leaf->sure && gain < -quantities_margin(analysis)))
        return average;
    return gain > quantities_margin(analysis) || (leaf->sure && gain > 0) ? gain : NAN;
}

static bool is_usable(const struct search *search, const uint16_t *levels)
{
    const struct analysis *analysis = search->analysis;
    return allowed_has(&analysis->engine->allowed, levels) && limits_kept(analysis, levels) &&
           !analysis_cell_fails(analysis, dataset_find_cell(analysis->data, levels)) &&
           (!search->only_measured || engine_place(analysis, levels) != DATASET_NONE);
}

static void set_companions(const struct dataset *data, struct cell *cell, const struct change *change, bool on)
{
    for (size_t i = 0; i < change->companion_count; i++) {
        struct dataset_term term = change->companions[i];
        cell->levels[term.factor] = (uint16_t)(on ? term.level : data->factors[term.factor].baseline);
    }
}

static struct cell with_level(const struct analysis *analysis, struct cell cell, size_t factor, size_t level)
{
    size_t baseline = analysis->data->factors[factor].baseline;
    if (cell.levels[factor] != baseline)
        set_companions(analysis->data, &cell, analysis_change(analysis, factor, cell.levels[factor]), false);
    if (level != baseline)
        set_companions(analysis->data, &cell, analysis_change(analysis, factor, level), true);
    cell.levels[factor] = (uint16_t)level;
    return cell;
}

/* A condition is an average, and the one cell in hand may be an exception to it. */
static bool is_plainly_worse(const struct analysis *analysis, const struct cell *from, const struct cell *to)
{
    if (engine_place(analysis, from->levels) == DATASET_NONE || engine_place(analysis, to->levels) == DATASET_NONE)
        return false;
    struct number step = analysis_levels_gain(analysis, from->levels, to->levels);
    return analysis->sign * step.est < -quantities_margin(analysis) &&
           !(step.p >= analysis->alpha / (double)analysis->change_count);
}

/* Gives FACTOR the level that is worth most, or else its baseline, where the cell allows that. */
static bool improve(const struct search *search, struct cell *cell, size_t factor)
{
    const struct analysis *analysis = search->analysis;
    const struct factor *own = &analysis->data->factors[factor];
    struct cell bare = with_level(analysis, *cell, factor, own->baseline), best = *cell;
    double most = -INFINITY;
    if (cell->levels[factor] != own->baseline &&
        analysis_change(analysis, factor, cell->levels[factor])->repeats_earlier)
        return false;
    if (is_usable(search, bare.levels)) {
        best = bare;
        most = 0;
    }
    for (size_t level = 0; level < own->level_count; level++) {
        double gain =
            level == own->baseline ? NAN : worth(analysis, analysis_change(analysis, factor, level), bare.levels);
        if (!(gain > most))
            continue;
        struct cell next = with_level(analysis, bare, factor, level);
        if (is_usable(search, next.levels) && !is_plainly_worse(analysis, cell, &next)) {
            best = next;
            most = gain;
        }
    }
    bool moved = best.levels[factor] != cell->levels[factor];
    *cell = best;
    return moved;
}

static struct cell settle(const struct search *search, const uint16_t *start)
{
    const struct dataset *data = search->analysis->data;
    struct cell cell = cell_of(data, start);
    bool moved = true;
    for (size_t pass = 0; moved && pass < MAX_PASSES; pass++) {
        moved = false;
        for (size_t i = 0; i < data->factor_count; i++)
            moved |= improve(search, &cell, search->order[i]);
    }
    return cell;
}

static int lesser_first(const void *left, const void *right, void *context)
{
    const struct analysis *analysis = context;
    size_t factors[] = {*(const size_t *)left, *(const size_t *)right};
    double merits[2];
    for (size_t i = 0; i < 2; i++) /* fmax passes over NAN */
        merits[i] = fmax(analysis->sign * analysis->credits[factors[i]].target->effect.est, 0) /
                    orders_cost(analysis, factors[i]);
    return merits[0] != merits[1] ? (merits[0] > merits[1]) - (merits[0] < merits[1])
                                  : (factors[0] < factors[1]) - (factors[0] > factors[1]);
}

static struct recommendation describe(const struct analysis *analysis, struct cell cell)
{
    struct recommendation found = {.cell = price(analysis, cell.levels),
                                   .adds =
                                       ARENA_NEW(analysis->data->arena, struct number, analysis->data->factor_count)};
    double choices = 1;
    for (size_t f = 0; f < analysis->data->factor_count; f++) {
        const struct factor *factor = &analysis->data->factors[f];
        if (cell.levels[f] == factor->baseline)
            continue;
        found.changed |= set_of(f);
        choices *= (double)(factor->level_count - 1);
        struct cell bare = with_level(analysis, cell, f, factor->baseline);
        if (isnan(worth(analysis, analysis_change(analysis, f, cell.levels[f]), bare.levels)))
            found.needed |= set_of(f);
        found.adds[f] = allowed_has(&analysis->engine->allowed, bare.levels)
                            ? analysis_levels_gain(analysis, bare.levels, cell.levels)
                            : number_unknown();
    }
    found.cell.gain = analysis_picked(analysis, found.cell.gain, choices);
    return found;
}

/* From the best cell, changes that pay only together are kept. From the reference, no bad change must be kept. */
static struct recommendation search_cells(const struct analysis *analysis, bool only_measured)
{
    struct search search = {analysis, only_measured, {0}};
    for (size_t f = 0; f < analysis->data->factor_count; f++)
        search.order[f] = f;
    qsort_r(search.order, analysis->data->factor_count, sizeof *search.order, lesser_first, (void *)analysis);
    struct recommendation above = describe(analysis, settle(&search, analysis->best_measured->levels));
    struct recommendation below = describe(analysis, settle(&search, analysis->reference.levels));
    double lead = analysis->sign * (above.cell.gain.est - below.cell.gain.est);
    bool needs_more = set_size(above.needed) > set_size(below.needed);
    if (!limits_kept(analysis, below.cell.levels))
        return above;
    if (needs_more && (above.needed == above.changed || !(lead > quantities_margin(analysis))))
        return below;
    return lead < -quantities_margin(analysis) ? below : above;
}

static bool can_test_a_change(const struct analysis *analysis)
{
    for (const struct change *change = analysis->changes; change < analysis->changes + analysis->change_count; change++)
        if (number_has_interval(&change->effect) || change_has_many_comparisons(change) ||
            (change->conditions.root && number_has_interval(&change->conditions.root->gain)))
            return true;
    return false;
}

static void find_order(const struct analysis *analysis, struct recommendation *recommended)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    analysis_levels(analysis, recommended->changed, levels);
    if (set_size(recommended->changed) > 1 &&
        !memcmp(levels, recommended->cell.levels, analysis->data->factor_count * sizeof *levels))
        recommended->order = orders_best_of(analysis, recommended->changed);
}

static void look_for_better(const struct analysis *analysis, struct recommendation *recommended)
{
    const struct priced_cell *best = analysis->best_measured;
    struct number lead = analysis_levels_gain(analysis, recommended->cell.levels, best->levels);
    lead = analysis_picked(analysis, lead, (double)analysis->cells);
    if (lead.p < analysis->alpha && analysis->sign * lead.est > quantities_margin(analysis))
        recommended->surely_better = best;
}

static void find_reference_and_best(struct analysis *analysis)
{
    const struct dataset *data = analysis->data;
    bool *used = memory_new(data->cell_count, sizeof *used);
    size_t best = DATASET_NONE;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        used[cell] = analysis->summaries[cell].used;
        double merit = analysis->sign * analysis->summaries[cell].mean.value;
        if (used[cell] && limits_kept(analysis, data->cells[cell].levels) &&
            (best == DATASET_NONE || merit > analysis->sign * analysis->summaries[best].mean.value))
            best = cell;
    }
    uint16_t baseline[DATASET_MAX_FACTORS];
    analysis_levels(analysis, 0, baseline);
    analysis->reference_is_baseline = engine_place(analysis, baseline) != DATASET_NONE;
    analysis->reference = price(analysis, data->cells[dataset_nearest_to_baseline(data, used)].levels);
    free(used);
    analysis->beyond_limits = best == DATASET_NONE;
    if (analysis->beyond_limits)
        return;
    struct priced_cell top = price(analysis, data->cells[best].levels);
    top.gain = analysis_picked(analysis, top.gain, (double)analysis->cells - 1);
    analysis->best_measured = arena_copy(data->arena, &top, sizeof top);
}

void recommendation_find(struct analysis *analysis)
{
    if (!analysis->cells)
        return;
    limits_average(analysis);
    find_reference_and_best(analysis);
    confirmation_find(analysis);
    if (analysis->metric->undirected || analysis->beyond_limits)
        return;
    /* A file that hides some constraints may hide more. */
    const struct dataset *data = analysis->data;
    bool hides_constraints = data->constraints_unstated && data->exclusion_count;
    if (analysis->confirmed || (analysis_is_scattered(analysis) && !hides_constraints)) {
        pruning_recommend(analysis);
        return;
    }
    bool only_measured = analysis->method == METHOD_NONE || hides_constraints;
    struct recommendation found = search_cells(analysis, only_measured);
    if (!number_known(&found.cell.gain))
        found = search_cells(analysis, true);
    if (found.changed == found.needed && !can_test_a_change(analysis) && !data->limit_count)
        return;
    /* Gains that were seen elsewhere need not carry over to a cell that nobody ran. */
    if (found.cell.gain.tier != TIER_MEASURED && !(analysis->sign * found.cell.gain.est > 0))
        return;
    find_order(analysis, &found);
    look_for_better(analysis, &found);
    analysis->recommended = arena_copy(data->arena, &found, sizeof found);
}
