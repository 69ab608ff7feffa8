#include "experiments/analysis/history.h"

#include <math.h>
#include <string.h>

#include "experiments/analysis/engine.h"
#include "experiments/analysis/sample.h"
#include "experiments/analysis/steps.h"

/* Those that nine runs in ten have, of the runs that have any; else the one that most have. */
static struct dataset *common_cells(const struct analysis *runs, size_t count)
{
    const struct dataset *latest = runs[count - 1].data;
    struct dataset *seen = dataset_new(latest->arena, ""), *common = dataset_new(latest->arena, "");
    seen->factor_count = common->factor_count = latest->factor_count;
    size_t *uses = NULL, use_count = 0, usable = 0, most_used = 0;
    for (const struct analysis *run = runs; run < runs + count; run++) {
        usable += run->cells > 0;
        for (size_t place = 0; place < run->cells; place++) {
            size_t cell = dataset_add_cell(seen, engine_levels(run, place));
            while (use_count <= cell)
                *ARENA_PUSH(latest->arena, uses, use_count) = 0;
            most_used = ++uses[cell] > uses[most_used] ? cell : most_used;
        }
    }
    for (size_t cell = 0; cell < use_count; cell++)
        if (10 * uses[cell] >= 9 * usable || cell == most_used)
            dataset_add_cell(common, seen->cells[cell].levels);
    return common;
}

static struct number mean_of_cells(const struct analysis *run, const struct dataset *cells)
{
    for (size_t cell = 0; cell < cells->cell_count; cell++)
        weights_add_cell(run, cells->cells[cell].levels, 1 / (double)cells->cell_count);
    return cells->cell_count ? weights_estimate(run, TIER_MEASURED) : number_unknown();
}

/* Over the same comparisons in every run, so that a factor that is added later does not move it. */
static struct number gain_in_cells(const struct analysis *run, const struct dataset *cells, struct dataset_term change)
{
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t cell = 0; cell < cells->cell_count; cell++) {
            const uint16_t *with = cells->cells[cell].levels;
            uint16_t without[DATASET_MAX_FACTORS];
            memcpy(without, with, cells->factor_count * sizeof *without);
            without[change.factor] = (uint16_t)run->data->factors[change.factor].baseline;
            if (with[change.factor] != change.level || dataset_find_cell(cells, without) == DATASET_NONE)
                continue;
            count += pass == 0;
            weights_add_cell(run, with, pass / (double)count);
            weights_add_cell(run, without, -pass / (double)count);
        }
    }
    return count ? weights_estimate(run, TIER_MEASURED) : number_unknown();
}

static struct number size_of(const struct history *history, const struct steps *steps, size_t after)
{
    const struct analysis *basis = &history->basis;
    const struct stretch *old = &steps->stretches[after - 1], *new = old + 1;
    struct number size = number_unknown();
    size.tier = TIER_MEASURED;
    size.est = new->mean - old->mean;
    size.se = steps->spread * sqrt(1 / old->count + 1 / new->count);
    size.df = steps->df;
    number_infer(&size, basis->alpha, 0);
    number_add_percentages(&size, basis->linear, history->of_gain ? basis->engine->reference : fabs(old->mean));
    size.verdict = basis->sign * size.est > 0 ? VERDICT_IMPROVED : VERDICT_REGRESSED;
    return size;
}

static void find_steps(struct history *history)
{
    struct arena *arena = history->basis.data->arena;
    size_t *points = ARENA_NEW(arena, size_t, history->numbered), count = 0, error_count = 0;
    double *values = ARENA_NEW(arena, double, history->numbered), *errors = ARENA_NEW(arena, double, history->numbered);
    for (size_t i = 0; i < history->point_count; i++) {
        const struct number *number = &history->points[i].number;
        history->points[i].level = NAN;
        if (number_has_interval(number))
            errors[error_count++] = number->se;
        if (!number_known(number))
            continue;
        points[count] = i;
        values[count++] = number->est;
    }
    sample_sort(errors, error_count);
    /* Drift within a run widens its own interval more than it moves its mean, so only part of that is sure to recur. */
    struct steps_request request = {values, count, quantities_margin(&history->basis), history->basis.alpha,
                                    error_count ? sample_median(errors, error_count) / 2 : 0};
    struct steps steps = steps_find(arena, &request);
    history->spread = steps.df >= 2 ? steps.spread : NAN;
    bool recent = true;
    for (size_t i = count, s = steps.stretch_count - 1; i-- > 0;) {
        s -= i < steps.stretches[s].start;
        recent &= steps.odd[i];
        history->points[points[i]].level = steps.stretches[s].mean;
        history->points[points[i]].odd = steps.odd[i];
        history->points[points[i]].recent = recent;
    }
    for (size_t s = 1; s < steps.stretch_count; s++) {
        const struct stretch *stretch = &steps.stretches[s];
        *ARENA_PUSH(arena, history->steps, history->step_count) =
            (struct history_step){points[stretch->start], points[stretch->start - 1], stretch[-1].mean, stretch->mean,
                                  size_of(history, &steps, s)};
    }
}

bool history_find(const struct history_request *request, struct history *out, struct error *err)
{
    const struct dataset *latest = request->runs[request->count - 1];
    struct analysis *runs = ARENA_NEW(latest->arena, struct analysis, request->count);
    for (size_t i = 0; i < request->count; i++)
        if (!quantities_only_means(request->runs[i], &runs[i], err))
            return false;
    struct dataset *cells = common_cells(runs, request->count);
    if (request->cell) {
        *cells = (struct dataset){.arena = latest->arena, .factor_count = latest->factor_count};
        dataset_add_cell(cells, request->cell);
    }
    *out =
        (struct history){runs[request->count - 1], request->change != NULL, cells->cell_count,
                         ARENA_NEW(latest->arena, struct history_point, request->count), .point_count = request->count};
    double reference = NAN;
    for (size_t i = 0; i < request->count; i++) {
        struct number mean = mean_of_cells(&runs[i], cells);
        out->points[i].number = request->change ? gain_in_cells(&runs[i], cells, *request->change) : mean;
        out->numbered += number_known(&out->points[i].number);
        reference = isnan(reference) && mean.est != 0 ? fabs(mean.est) : reference;
    }
    if (!out->numbered)
        return error_input(err, request->change
                                    ? "no two cells that nearly all of the runs have differ in that change alone"
                                    : "no run has a value of that");
    out->basis.engine->reference = reference;
    out->basis.margin = dataset_margin(latest->settings, reference);
    find_steps(out);
    return true;
}

double history_shown(const struct history *history, double value)
{
    return history->basis.linear ? value : history->of_gain ? 100 * expm1(value) : exp(value);
}
