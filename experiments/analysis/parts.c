/* A data set is analysed in parts: one for each metric at each combination of the context factors' levels. */
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "experiments/analysis/constraints.h"
#include "experiments/analysis/engine.h"

/* The rows at one combination of the context factors' levels. */
struct slice {
    const struct dataset *data;
    struct dataset_term *context;
    size_t context_count;
    bool worked; /* some trial did */
};

struct slices {
    struct slice *items;
    size_t count;
};

static bool is_context(const struct factor *factor)
{
    return factor->context && factor->level_count > 1;
}

/* Those in which nothing worked last, and else by each factor in turn, with its baseline before its other levels. */
static int by_context(const void *left, const void *right, void *factors)
{
    const struct slice *a = left, *b = right;
    if (a->worked != b->worked)
        return a->worked ? -1 : 1;
    for (size_t i = 0; i < a->context_count; i++) {
        size_t baseline = ((const struct factor *)factors)[a->context[i].factor].baseline;
        size_t x = a->context[i].level, y = b->context[i].level;
        if (x != y)
            return x == baseline || (y != baseline && x < y) ? -1 : 1;
    }
    return 0;
}

static struct slices list_contexts(const struct dataset *data)
{
    size_t factors[DATASET_MAX_FACTORS], count = 0;
    for (size_t f = 0; f < data->factor_count; f++)
        if (is_context(&data->factors[f]))
            factors[count++] = f;
    struct dataset seen = {.arena = data->arena, .factor_count = count};
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        uint16_t levels[DATASET_MAX_FACTORS] = {0};
        for (size_t i = 0; i < count; i++)
            levels[i] = data->cells[cell].levels[factors[i]];
        dataset_add_cell(&seen, levels);
    }

    /* With no cells at all there is still one slice, which is empty. */
    struct slices slices = {.count = seen.cell_count ? seen.cell_count : 1};
    slices.items = ARENA_NEW(data->arena, struct slice, slices.count);
    for (size_t s = 0; s < seen.cell_count; s++) {
        struct slice *slice = &slices.items[s];
        for (size_t i = 0; i < count; i++)
            *ARENA_PUSH(data->arena, slice->context, slice->context_count) =
                (struct dataset_term){factors[i], seen.cells[s].levels[i]};
    }
    return slices;
}

static struct slices cut_slices(const struct dataset *data)
{
    size_t kept[DATASET_MAX_FACTORS], count = 0;
    for (size_t f = 0; f < data->factor_count; f++)
        if (!data->factors[f].context && data->factors[f].level_count > 1)
            kept[count++] = f;
    struct slices slices = list_contexts(data);
    for (struct slice *slice = slices.items; slice < slices.items + slices.count; slice++) {
        slice->data = count == data->factor_count
                          ? data
                          : dataset_select(data, kept, count, slice->context, slice->context_count);
        for (size_t r = 0; !slice->worked && r < slice->data->row_count; r++)
            slice->worked = dataset_row_worked(slice->data, r);
    }
    qsort_r(slices.items, slices.count, sizeof *slices.items, by_context, data->factors);
    return slices;
}

/* It means nothing where the metrics' directions differ, and does not exist where one is 0 or less. */
static bool has_geometric_mean(const struct dataset *data)
{
    for (const struct dataset_metric *metric = data->metrics; metric < data->metrics + data->metric_count; metric++) {
        if (metric->lower_is_better != data->metrics[0].lower_is_better)
            return false;
        for (size_t r = 0; r < data->row_count; r++)
            if (isfinite(metric->values[r]) && metric->values[r] <= 0)
                return false;
    }
    return data->pattern && data->metric_count > 1;
}

/* Of each trial; one that lacks any of the metrics has none. */
static const struct dataset_metric *geometric_mean(const struct dataset *data)
{
    struct dataset_metric *mean = ARENA_NEW(data->arena, struct dataset_metric, 1);
    mean->name = "geometric mean";
    mean->lower_is_better = data->metrics[0].lower_is_better;
    mean->kind = data->metrics[0].kind;
    for (size_t m = 0; m < data->metric_count; m++) {
        mean->better_guessed |= data->metrics[m].better_guessed;
        if (data->metrics[m].kind.sort != mean->kind.sort || data->metrics[m].kind.unit_s != mean->kind.unit_s)
            mean->kind = (struct metric_kind){0};
    }
    mean->values = ARENA_NEW(data->arena, double, data->row_count);
    for (size_t r = 0; r < data->row_count; r++)
        mean->values[r] = dataset_geometric_mean(data, r);
    return mean;
}

static const char *label_of(const struct analyses *analyses, const struct analysis *part)
{
    struct buffer label = {0};
    if (analyses->metric_count > 1)
        buffer_add_text(&label, part->metric->name);
    for (size_t i = 0; i < part->context_count; i++) {
        const struct factor *factor = &analyses->data->factors[part->context[i].factor];
        buffer_printf(&label, "%s%s=%s", label.length ? ", " : "", factor->name,
                      factor->levels[part->context[i].level]);
    }
    return buffer_finish(&label, analyses->data->arena);
}

bool analyses_run(const struct dataset *data, struct analyses *out, struct error *err)
{
    if (!data->metric_count)
        return error_input(err, "%s has no metric to analyse; name one with --metric", data->title);
    struct dataset *settled = arena_copy(data->arena, data, sizeof *data);
    *out = (struct analyses){.data = data = settled};
    out->constraints_found = data->constraints_unstated && constraints_find(settled);
    out->baselines_moved = baseline_settle(settled, out->constraints_found);
    struct slices slices = cut_slices(data);
    size_t means = has_geometric_mean(data);
    out->metric_count = means + data->metric_count;
    out->context_count = slices.count;
    out->part_count = out->metric_count * out->context_count;
    out->parts = ARENA_NEW(data->arena, struct analysis, out->part_count);

    for (size_t p = 0; p < out->part_count; p++) {
        struct analysis *part = &out->parts[p];
        const struct slice *slice = &slices.items[p % slices.count];
        size_t metric = p / slices.count;
        part->data = slice->data;
        part->context = slice->context;
        part->context_count = slice->context_count;
        part->geometric_mean = metric < means;
        part->metric = part->geometric_mean ? geometric_mean(slice->data) : &slice->data->metrics[metric - means];
        part->label = label_of(out, part);
        /* Metrics that were listed are read side by side, so their steps must lead through the same cells. */
        const struct analysis *lead = metric && !data->pattern ? &out->parts[p % slices.count] : NULL;
        if (!quantities_find(part, out->part_count, lead, err))
            return false;
    }
    verdicts_give(out);
    for (struct analysis *part = out->parts; data->settings.depth == DEPTH_ALL && part < out->parts + out->part_count;
         part++) {
        account_find(part);
        shapes_find(part);
        recommendation_find(part);
        commit_steps_find(part);
        flagged_find(part);
        bottleneck_gains_find(part);
    }
    return true;
}
