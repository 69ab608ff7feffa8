#include "experiments/analysis/comparison.h"

#include <math.h>

#include "base/text.h"
#include "experiments/analysis/align.h"
#include "experiments/analysis/engine.h"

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

static struct compared compare_mean(const struct compared_part *part, struct cell_list cells)
{
    struct number old = number_unknown(), new = old;
    if (cells.count) {
        old = mean_of(part->before, cells);
        new = mean_of(part->after, cells);
    }
    struct compared value = {.before = amount_of(part->before, &old), .after = amount_of(part->after, &new)};
    value.difference = subtract(part->before, &old, &new);
    value.present = number_known(&value.difference);
    return value;
}

static bool is_broken(const struct compared_part *part, const uint16_t *levels)
{
    size_t old = dataset_find_cell(part->before->data, levels);
    return old != DATASET_NONE && part->before->summaries[old].trials &&
           analysis_cell_fails(part->after, dataset_find_cell(part->after->data, levels));
}

/* The old run chooses the targets, so that both sides are the same cell. */
static struct compared compare_set(const struct compared_part *part, uint64_t set)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    analysis_levels(part->before, set, levels);
    struct compared value = compare_mean(part, (struct cell_list){&(const uint16_t *){levels}, 1});
    value.now_fails = is_broken(part, levels);
    value.present |= value.now_fails;
    return value;
}

static void compare_part(struct arena *arena, struct compared_part *part)
{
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
    part->values[COMPARED_BASELINE] = compare_set(part, 0);
    if (data->factor_count) {
        part->values[COMPARED_ALL_ON] = compare_set(part, analysis_all(part->before));
        struct compared *mean = &part->values[COMPARED_MEAN];
        *mean = compare_mean(part, common);
        mean->now_fails = part->broken_count > 0;
        mean->present |= mean->now_fails;
    }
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

static void judge_part(struct compared_part *part, size_t *regressions)
{
    for (struct compared *value = part->values; value < part->values + COMPARED_COUNT; value++) {
        if (!value->present)
            continue;
        value->difference.verdict = value->now_fails ? VERDICT_REGRESSED : judge(part->before, &value->difference);
        *regressions += value->difference.verdict == VERDICT_REGRESSED;
    }
    for (size_t i = 0; i < part->before->change_count; i++)
        part->effects[i].verdict = judge(part->before, &part->effects[i]);
}

static bool has_values(const struct compared_part *part)
{
    return part->values[COMPARED_BASELINE].present || part->values[COMPARED_MEAN].present;
}

static void match_parts(struct arena *arena, const struct analyses both[2], struct comparison *out)
{
    for (const struct analysis *old = both[0].parts; old < both[0].parts + both[0].part_count; old++) {
        for (const struct analysis *new = both[1].parts; new < both[1].parts + both[1].part_count; new ++) {
            if (!text_equal(old->label, new->label))
                continue;
            struct compared_part part = {.before = old, .after = new};
            compare_part(arena, &part);
            if (has_values(&part))
                *ARENA_PUSH(arena, out->parts, out->part_count) = part;
        }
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
        if (lacking->method == METHOD_NONE)
            return error_input(err,
                               "nothing can be compared: %s measured no cell twice%s%s, so a difference has no "
                               "interval; run two rounds or more",
                               lacking->data->title, *lacking->label ? " for " : "", lacking->label);
    }
    return true;
}

bool comparison_run(const struct dataset *before, const struct dataset *after, struct comparison *out,
                    struct error *err)
{
    const struct dataset *aligned[2];
    struct analyses both[2];
    if (!align_datasets((const struct dataset *[]){before, after}, aligned, err) ||
        !analyses_run(aligned[0], &both[0], err) || !analyses_run(aligned[1], &both[1], err))
        return false;
    *out = (struct comparison){.before = aligned[0], .after = aligned[1]};
    match_parts(before->arena, both, out);
    adjust(before->arena, out);
    for (size_t p = 0; p < out->part_count; p++)
        judge_part(&out->parts[p], &out->regressions);
    return check_evidence(out, err);
}
