#include "experiments/analysis/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "experiments/analysis/align.h"
#include "experiments/analysis/distribution.h"
#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"
#include "experiments/analysis/steps.h"

/* Welch's difference of two independent estimates, on BEFORE's scale. */
static struct number subtract(const struct analysis *before, const struct number *old, const struct number *new)
{
    struct number difference = number_unknown();
    difference.tier = old->tier > new->tier ? old->tier : new->tier;
    if (!number_known(&difference))
        return difference;
    difference.est = new->est - old->est;
    difference.unmeasured = (old->unmeasured + new->unmeasured) / 2;
    if (number_has_interval(old) && number_has_interval(new)) {
        difference.se = hypot(old->se, new->se);
        double spread = 0;
        const struct number *both[] = {old, new};
        for (size_t i = 0; i < COUNT_OF(both); i++)
            if (both[i]->se > 0)
                spread += pow(both[i]->se / difference.se, 4) / both[i]->df;
        difference.df = spread > 0 ? 1 / spread : NAN;
        number_infer(&difference, before->alpha, before->engine->fit.epsilon);
    }
    number_add_percentages(&difference, before->linear, before->engine->reference);
    return difference;
}

/* Cells, as their levels. */
struct cell_list {
    const uint16_t **items;
    size_t count;
};

static struct number mean_of(const struct analysis *analysis, struct cell_list cells)
{
    for (size_t i = 0; i < cells.count; i++)
        weights_add_cell(analysis, cells.items[i], 1 / (double)cells.count);
    return weights_estimate(analysis, TIER_MEASURED);
}

/* A part, and the same part of each past run, with `before` as the last. */
struct comparing {
    struct compared_part *part;
    const struct analysis **past;
    size_t past_count;
    double cell_alpha; /* for all of its cells together */
};

static double cell_mean(const struct analysis *run, const uint16_t *levels)
{
    size_t place = engine_place(run, levels);
    return place == DATASET_NONE ? NAN : run->engine->fit.cells[place].mean;
}

static double plain_mean(const struct analysis *run, struct cell_list cells)
{
    double sum = 0;
    for (size_t i = 0; i < cells.count; i++)
        sum += cell_mean(run, cells.items[i]);
    return sum / (double)cells.count;
}

/* Two runs of the same software differ as much as past runs did, about their lasting steps. VALUES has one for each of
 * those, or NAN. Returns how many had one, or 0 if too few did. */
static size_t widen_by_history(const struct comparing *comparing, double *values, struct number *difference)
{
    const struct analysis *before = comparing->part->before;
    struct steps_request request = {values, 0, quantities_margin(before), before->alpha, 0};
    for (size_t i = 0; i < comparing->past_count; i++)
        if (isfinite(values[i]))
            values[request.count++] = values[i];
    if (request.count < COMPARISON_FEWEST_PAST || !number_known(difference))
        return 0;
    struct arena scratch = {0};
    struct steps steps = steps_find(&scratch, &request);
    arena_release(&scratch);
    difference->se = fmax(difference->se, M_SQRT2 * steps.spread);
    difference->df = fmax(steps.df, 1);
    number_infer(difference, before->alpha, before->engine->fit.epsilon);
    number_add_percentages(difference, before->linear, before->engine->reference);
    return request.count;
}

static struct compared compare_mean(const struct comparing *comparing, struct cell_list cells)
{
    struct compared_part *part = comparing->part;
    struct number old = number_unknown(), new = old;
    if (cells.count) {
        old = mean_of(part->before, cells);
        new = mean_of(part->after, cells);
    }
    struct compared value = {.before = amount_of(part->before, &old), .after = amount_of(part->after, &new)};
    value.difference = subtract(part->before, &old, &new);
    value.present = number_known(&value.difference);
    double past[COMPARISON_MAX_PAST + 1];
    for (size_t i = 0; i < comparing->past_count; i++)
        past[i] = plain_mean(comparing->past[i], cells);
    size_t runs = widen_by_history(comparing, past, &value.difference);
    part->past_runs = runs > part->past_runs ? runs : part->past_runs;
    return value;
}

static bool is_broken(const struct compared_part *part, const uint16_t *levels)
{
    size_t old = dataset_find_cell(part->before->data, levels);
    return old != DATASET_NONE && part->before->summaries[old].trials &&
           analysis_cell_fails(part->after, dataset_find_cell(part->after->data, levels));
}

/* The old run chooses the targets, so that both sides are the same cell. */
static struct compared compare_set(const struct comparing *comparing, uint64_t set)
{
    const struct compared_part *part = comparing->part;
    uint16_t levels[DATASET_MAX_FACTORS];
    analysis_levels(part->before, set, levels);
    struct compared value = compare_mean(comparing, (struct cell_list){&(const uint16_t *){levels}, 1});
    value.now_fails = is_broken(part, levels);
    value.present |= value.now_fails;
    return value;
}

/* The cell's mean, with the error that is left once the drift between rounds is taken out. */
static struct number level_of(const struct analysis *run, const uint16_t *levels)
{
    const struct fit *fit = &run->engine->fit;
    const struct fitted_cell *cell = &fit->cells[engine_place(run, levels)];
    struct number level = number_measured(cell->mean);
    if (cell->count > 1) {
        level.se = sqrt(cell->noise / (double)cell->count);
        level.df = (double)cell->count - 1;
        number_infer(&level, run->alpha, fit->epsilon);
    }
    return level;
}

static int greater_loss_first(const void *left, const void *right, void *sign)
{
    const struct cell_loss *a = left, *b = right;
    double difference = *(const double *)sign * (a->difference.est - b->difference.est);
    return difference != 0 ? (difference > 0) - (difference < 0) : (a->cell > b->cell) - (a->cell < b->cell);
}

/* A cell is set against the median of the cells' differences, from which a shift of the whole day is gone. */
static void compare_cells(struct arena *arena, const struct comparing *comparing, struct cell_list cells)
{
    struct compared_part *part = comparing->part;
    const struct analysis *before = part->before;
    double *shifts = ARENA_NEW(arena, double, cells.count), means[COMPARISON_MAX_PAST + 1], past[COUNT_OF(means)];
    for (size_t i = 0; i < cells.count; i++)
        shifts[i] = before->sign * (cell_mean(part->after, cells.items[i]) - cell_mean(before, cells.items[i]));
    sample_sort(shifts, cells.count);
    double usual = before->sign * shifts[cells.count / 2];
    for (size_t run = 0; run < comparing->past_count; run++)
        means[run] = plain_mean(comparing->past[run], cells);
    for (const uint16_t **cell = cells.items; cell < cells.items + cells.count; cell++) {
        struct number old = level_of(before, *cell), new = level_of(part->after, *cell);
        struct number difference = subtract(before, &old, &new);
        if (!(before->sign * difference.est < -quantities_margin(before)))
            continue;
        for (size_t run = 0; run < comparing->past_count; run++)
            past[run] = cell_mean(comparing->past[run], *cell) - means[run];
        widen_by_history(comparing, past, &difference);
        /* With few cells, the median is as noisy as any of them. */
        double beyond = before->sign * (difference.est - usual),
               error = difference.se * sqrt(1 + 2 / (double)cells.count);
        double p = error > 0 ? distribution_t_beyond(beyond / error, difference.df) / 2 : error == 0 ? 0 : NAN;
        bool sure = beyond < -quantities_margin(before) && p * (double)cells.count < comparing->cell_alpha;
        difference.verdict = sure ? VERDICT_REGRESSED : VERDICT_UNDECIDED;
        *ARENA_PUSH(arena, part->losses, part->loss_count) =
            (struct cell_loss){dataset_find_cell(part->after->data, *cell), difference};
    }
    if (part->loss_count)
        qsort_r(part->losses, part->loss_count, sizeof *part->losses, greater_loss_first, &(double){before->sign});
}

static bool fails_more(const struct comparing *comparing, struct cell_list cells)
{
    size_t failed[2] = {0}, tried[2] = {0};
    const struct analysis *runs[] = {comparing->part->before, comparing->part->after};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < cells.count; i++) {
            const struct cell_summary *cell =
                &runs[side]->summaries[dataset_find_cell(runs[side]->data, cells.items[i])];
            failed[side] += cell->failed;
            tried[side] += cell->failed + cell->trials;
        }
    }
    return failed[1] && distribution_marked_from(failed[1], failed[0] + failed[1], tried[0] + tried[1], tried[1]) <
                            comparing->cell_alpha;
}

static void compare_part(struct arena *arena, const struct comparing *comparing)
{
    struct compared_part *part = comparing->part;
    const struct dataset *data = part->after->data;
    struct cell_list common = {0};
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        const uint16_t *levels = data->cells[cell].levels;
        if (is_broken(part, levels))
            *ARENA_PUSH(arena, part->broken_cells, part->broken_count) = cell;
        else if (part->after->summaries[cell].used && engine_place(part->before, levels) != DATASET_NONE)
            *ARENA_PUSH(arena, common.items, common.count) = levels;
    }
    part->common_cells = common.count;
    part->values[COMPARED_BASELINE] = compare_set(comparing, 0);
    if (data->factor_count) {
        part->values[COMPARED_ALL_ON] = compare_set(comparing, analysis_all(part->before));
        struct compared *mean = &part->values[COMPARED_MEAN];
        *mean = compare_mean(comparing, common);
        mean->now_fails = part->broken_count > 0;
        mean->present |= mean->now_fails;
    }
    if (common.count > 1)
        compare_cells(arena, comparing, common);
    part->fails_more = fails_more(comparing, common);
    part->effects = ARENA_NEW(arena, struct number, part->before->change_count);
    for (size_t i = 0; i < part->before->change_count; i++)
        part->effects[i] = subtract(part->before, &part->before->changes[i].effect, &part->after->changes[i].effect);
}

/* Where there is no margin, since the baseline is 0, any loss that is surely there exceeds it. */
static bool exceeds_margin(const struct analysis *analysis, const struct number *number)
{
    return !(fabs(number->est) <= analysis->margin);
}

static enum verdict judge(const struct analysis *before, const struct number *difference)
{
    if (!number_known(difference))
        return VERDICT_UNKNOWN;
    if (difference->p_holm < before->alpha && exceeds_margin(before, difference))
        return before->sign * difference->est > 0 ? VERDICT_IMPROVED : VERDICT_REGRESSED;
    double margin = quantities_margin(before);
    return -margin <= difference->lo && difference->hi <= margin ? VERDICT_UNCHANGED : VERDICT_UNDECIDED;
}

static void adjust(struct arena *arena, struct comparison *comparison)
{
    struct number **values = NULL, **effects = NULL;
    size_t value_count = 0, effect_count = 0;
    for (struct compared_part *part = comparison->parts; part < comparison->parts + comparison->part_count; part++) {
        for (size_t i = 0; i < COMPARED_COUNT; i++)
            if (part->values[i].present)
                *ARENA_PUSH(arena, values, value_count) = &part->values[i].difference;
        for (size_t i = 0; i < part->before->change_count; i++)
            *ARENA_PUSH(arena, effects, effect_count) = &part->effects[i];
    }
    verdicts_adjust(values, value_count);
    verdicts_adjust(effects, effect_count);
}

static void count_verdict(struct comparison *comparison, bool regressed, bool proved)
{
    enum gate_verdict verdict = regressed ? GATE_FAILED : proved ? GATE_PROVED : GATE_UNPROVED;
    comparison->regressions += regressed;
    comparison->verdict = verdict > comparison->verdict ? verdict : comparison->verdict;
}

static void judge_part(struct comparison *comparison, struct compared_part *part)
{
    for (struct compared *value = part->values; value < part->values + COMPARED_COUNT; value++) {
        if (!value->present)
            continue;
        value->difference.verdict = value->now_fails ? VERDICT_REGRESSED : judge(part->before, &value->difference);
        count_verdict(comparison, value->difference.verdict == VERDICT_REGRESSED,
                      gate_worst_case(part->before, &value->difference) >= -quantities_margin(part->before));
    }
    for (size_t i = 0; i < part->loss_count; i++)
        count_verdict(comparison, part->losses[i].difference.verdict == VERDICT_REGRESSED, false);
    count_verdict(comparison, part->fails_more, true);
    for (size_t i = 0; i < part->before->change_count; i++)
        part->effects[i].verdict = judge(part->before, &part->effects[i]);
}

static bool has_values(const struct compared_part *part)
{
    return part->values[COMPARED_BASELINE].present || part->values[COMPARED_MEAN].present;
}

static const struct analysis *same_part(const struct analyses *run, const struct analysis *part)
{
    for (const struct analysis *other = run->parts; other < run->parts + run->part_count; other++)
        if (text_equal(other->label, part->label) && text_equal(other->metric->name, part->metric->name))
            return other;
    return NULL;
}

/* A past run that lacks one of the factors, or cannot be analysed, is passed over. */
static size_t analyse_past(const struct comparison_request *request, const struct dataset *before, struct analyses *out)
{
    size_t count = 0, first = request->past_count > COMPARISON_MAX_PAST ? request->past_count - COMPARISON_MAX_PAST : 0;
    for (size_t i = first; request->past_count + 1 >= COMPARISON_FEWEST_PAST && i < request->past_count; i++) {
        const struct dataset *aligned[2];
        struct error unusable;
        count += align_datasets((const struct dataset *[]){before, request->past[i]}, aligned, &unusable) &&
                 aligned[1]->factor_count == before->factor_count && analyses_run(aligned[1], &out[count], &unusable);
    }
    return count;
}

static void match_parts(const struct comparison_request *request, const struct analyses both[2], struct comparison *out)
{
    struct arena *arena = request->before->arena;
    struct analyses past[COMPARISON_MAX_PAST];
    size_t past_count = analyse_past(request, out->before, past);
    for (const struct analysis *old = both[0].parts; old < both[0].parts + both[0].part_count; old++) {
        struct compared_part part = {.before = old, .after = same_part(&both[1], old)};
        if (!part.after)
            continue;
        const struct analysis *earlier[COMPARISON_MAX_PAST + 1];
        struct comparing comparing = {&part, earlier, 0, old->alpha / 5 / (double)both[0].part_count};
        for (size_t i = 0; i < past_count; i++) {
            earlier[comparing.past_count] = same_part(&past[i], old);
            comparing.past_count += earlier[comparing.past_count] != NULL;
        }
        earlier[comparing.past_count++] = old;
        compare_part(arena, &comparing);
        if (has_values(&part))
            *ARENA_PUSH(arena, out->parts, out->part_count) = part;
    }
}

/* Without this, "no regression" could mean only that there was nothing to go by. */
static bool check_evidence(const struct comparison *comparison, struct error *err)
{
    if (!comparison->part_count)
        return error_input(err, "nothing can be compared: no cell has a result in both %s and %s",
                           comparison->before->title, comparison->after->title);
    for (size_t p = 0; !comparison->regressions && p < comparison->part_count; p++) {
        const struct compared_part *part = &comparison->parts[p];
        const struct analysis *lacking = part->before->method == METHOD_NONE ? part->before : part->after;
        if (lacking->method == METHOD_NONE && !part->past_runs)
            return error_input(err,
                               "nothing can be compared: %s measured no cell twice%s%s, so a difference has no "
                               "interval; run two rounds or more",
                               lacking->data->title, *lacking->label ? " for " : "", lacking->label);
    }
    return true;
}

bool comparison_run(const struct comparison_request *request, struct comparison *out, struct error *err)
{
    const struct dataset *before = request->before, *after = request->after;
    const struct dataset *aligned[2];
    struct analyses both[2];
    if (!align_datasets((const struct dataset *[]){before, after}, aligned, err) ||
        !analyses_run(aligned[0], &both[0], err) || !analyses_run(aligned[1], &both[1], err))
        return false;
    *out = (struct comparison){.before = aligned[0], .after = aligned[1]};
    match_parts(request, both, out);
    adjust(before->arena, out);
    for (size_t p = 0; p < out->part_count; p++)
        judge_part(out, &out->parts[p]);
    return check_evidence(out, err);
}
