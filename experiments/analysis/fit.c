#include "experiments/analysis/fit.h"

#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/planning.h"
#include "experiments/analysis/points.h"
#include "experiments/analysis/sample.h"

/* Beyond it, a sum of squares overflows. */
static const double LARGEST_LINEAR_VALUE = 1e100;

static bool check_value(const struct analysis *analysis, size_t row, struct error *err)
{
    const struct dataset *data = analysis->data;
    double value = analysis->metric->values[row];
    if (analysis->linear ? fabs(value) <= LARGEST_LINEAR_VALUE : value > 0)
        return true;
    return error_input(err, "%s: %s is %g in %s %lld, %s", data->title, analysis->metric->name, value,
                       data->stored ? "trial" : "row", (long long)data->rows[row].trial,
                       analysis->linear ? "which is too large to add up; use a larger unit"
                                        : "and the log scale needs values above 0; use --scale linear, or, if that "
                                          "trial failed, leave its value out");
}

static int by_cell_and_round(const void *left, const void *right)
{
    const struct observation *a = left, *b = right;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    if (a->round != b->round)
        return a->round < b->round ? -1 : 1;
    return a->row < b->row ? -1 : 1;
}

static bool observe(struct analysis *analysis, struct observations *seen, struct error *err)
{
    const struct dataset *data = analysis->data;
    for (size_t r = 0; r < data->row_count; r++) {
        const struct dataset_row *row = &data->rows[r];
        double value = analysis->metric->values[r];
        if (!isfinite(value)) {
            analysis->summaries[row->cell].failed++;
            continue;
        }
        if (!check_value(analysis, r, err))
            return false;
        analysis->summaries[row->cell].trials++;
        double z = analysis->linear ? value : log(value);
        seen->items[seen->count++] = (struct observation){row->cell, row->round, r, z};
    }
    analysis->trials = seen->count;
    analysis->failed = data->row_count - seen->count;
    qsort(seen->items, seen->count, sizeof *seen->items, by_cell_and_round);
    return true;
}

static void summarise(struct analysis *analysis, const struct observations *seen, double *scratch)
{
    const struct observation *next = seen->items;
    for (size_t cell = 0; cell < analysis->data->cell_count; cell++) {
        struct cell_summary *summary = &analysis->summaries[cell];
        size_t count = summary->trials;
        summary->median = summary->min = summary->max = summary->sd = NAN;
        if (!count)
            continue;
        for (size_t i = 0; i < count; i++)
            scratch[i] = analysis->metric->values[next++->row];
        sample_sort(scratch, count);
        summary->median = sample_median(scratch, count);
        summary->min = scratch[0];
        summary->max = scratch[count - 1];
        if (count > 1)
            summary->sd = sqrt(sample_squares(scratch, count) / (double)(count - 1));
    }
}

static void average(struct analysis *analysis, struct fit *fit, const struct observations *seen, double *scratch)
{
    const struct dataset *data = analysis->data;
    fit->cells = ARENA_NEW(data->arena, struct fitted_cell, data->cell_count);
    fit->places = ARENA_NEW(data->arena, size_t, data->cell_count);
    size_t next = 0;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        struct fitted_cell fitted = {.cell = cell, .first = next};
        for (; next < seen->count && seen->items[next].cell == cell; next++)
            scratch[fitted.count++] = seen->items[next].z;
        fit->places[cell] = fitted.count ? fit->count : DATASET_NONE;
        if (!fitted.count)
            continue;
        fitted.mean = sample_mean(scratch, fitted.count);
        if (fitted.count > 1)
            fitted.variance = sample_squares(scratch, fitted.count) / (double)(fitted.count - 1);
        fit->cells[fit->count++] = fitted;
        fit->epsilon = fmax(fit->epsilon, 1e-12 * fabs(fitted.mean));
        analysis->summaries[cell].used = true;
    }
}

static bool is_whole_two_level_factorial(const struct dataset *data, const struct fit *fit)
{
    for (size_t f = 0; f < data->factor_count; f++)
        if (data->factors[f].level_count != 2)
            return false;
    return data->factor_count >= 3 && data->factor_count < 32 && fit->count == (size_t)1 << data->factor_count;
}

/* Yates's algorithm: EFFECTS[i] becomes the size of the factorial effect of the factors in the mask i. */
static void factorial_effects(const struct dataset *data, const struct fit *fit, double *effects)
{
    for (size_t place = 0; place < fit->count; place++) {
        size_t mask = 0;
        for (size_t f = 0; f < data->factor_count; f++)
            mask |= (size_t)data->cells[fit->cells[place].cell].levels[f] << f;
        effects[mask] = fit->cells[place].mean;
    }
    for (size_t bit = 1; bit < fit->count; bit <<= 1) {
        for (size_t low = 0; low < fit->count; low++) {
            if (low & bit)
                continue;
            double off = effects[low], on = effects[low | bit];
            effects[low] = on + off;
            effects[low | bit] = on - off;
        }
    }
    for (size_t i = 0; i < fit->count; i++)
        effects[i] = 2 * fabs(effects[i]) / (double)fit->count;
}

/* Lenth (1989): with no repeats, the many small effects stand for the noise. */
static bool try_lenth(const struct dataset *data, struct fit *fit, double *scratch)
{
    if (!is_whole_two_level_factorial(data, fit))
        return false;
    factorial_effects(data, fit, scratch);
    double *effects = scratch + 1; /* the first is the grand mean */
    size_t count = fit->count - 1, small = 0;
    sample_sort(effects, count);
    double least = fmax(1e-12, fit->epsilon);
    double first_guess = 1.5 * sample_median(effects, count);
    if (first_guess < least)
        return false;
    while (small < count && effects[small] < 2.5 * first_guess)
        small++;
    double pseudo_error = 1.5 * sample_median(effects, small);
    fit->variance = pseudo_error * pseudo_error * (double)fit->count / 4;
    fit->df = (double)count / 3;
    return pseudo_error >= least;
}

static enum method method_without_rounds(const struct dataset *data, struct fit *fit, double *scratch)
{
    size_t repeated = 0;
    double squares = 0;
    for (size_t place = 0; place < fit->count; place++) {
        const struct fitted_cell *cell = &fit->cells[place];
        repeated += cell->count > 1;
        squares += cell->variance * (double)(cell->count - 1);
        fit->df += (double)(cell->count - 1);
    }
    if (!repeated)
        return try_lenth(data, fit, scratch) ? METHOD_LENTH : METHOD_NONE;
    fit->variance = squares / fit->df;
    return repeated == fit->count ? METHOD_WELCH : METHOD_POOLED;
}

static bool has_several_rounds(const struct dataset *data)
{
    for (size_t r = 1; r < data->row_count; r++)
        if (data->rows[r].round != data->rows[0].round)
            return true;
    return false;
}

static void find_layouts(const struct dataset *data, struct fit *fit, const struct observations *seen)
{
    size_t count = data->settings.layouts;
    if (count < 2)
        return;
    size_t *layouts = ARENA_NEW(data->arena, size_t, fit->rounds), used = 0;
    bool *taken = ARENA_NEW(data->arena, bool, count);
    for (const struct observation *each = seen->items; each < seen->items + seen->count; each++) {
        size_t layout = layouts[each->round] = (data->rows[each->row].round + count - 1) % count;
        used += !taken[layout];
        taken[layout] = true;
    }
    fit->layouts = used > 1 && used < fit->rounds ? layouts : NULL;
}

/* REUSED trials share the error of their round's shift, which the residuals do not show. */
static enum method method_with_rounds(const struct fit *fit, struct analysis_flags *flags, bool reused)
{
    if (fit->rounds > PLANNING_FEW_ROUNDS || fit->layouts)
        return METHOD_BY_ROUND;
    bool apart = fit->count > 1 && !reused && !flags->shared_boots && !flags->boots_unknown;
    flags->few_rounds = planning_rounds_are_few(fit->rounds, fit->count, !apart);
    return apart ? METHOD_RESIDUALS : METHOD_BY_ROUND;
}

/* Takes drift out of SEEN, and leaves out a stall where its cell has other trials. */
static void correct_by_model(struct analysis *analysis, struct fit *fit, struct observations *seen)
{
    const struct dataset *data = analysis->data;
    struct arena scratch = {0};
    double *values = ARENA_NEW(&scratch, double, data->row_count);
    bool *stalled = ARENA_NEW(&scratch, bool, data->row_count);
    size_t *sound = ARENA_NEW(&scratch, size_t, data->cell_count), kept = 0;
    for (size_t r = 0; r < data->row_count; r++)
        values[r] = analysis->linear ? analysis->metric->values[r] : log(analysis->metric->values[r]);
    struct model_request request = points_of_trials(data->arena, data, values);
    request.stalls = -analysis->sign;
    request.for_intervals = true;
    request.start = data->settings.model_start;
    const struct model *model = fit->model = model_fit(data->arena, &request);
    for (size_t i = 0; i < model->count; i++) {
        size_t row = (size_t)request.points[model->indexes[i]].time;
        values[row] -= model->shifts[i];
        stalled[row] = model->discounted[i];
        sound[data->rows[row].cell] += !stalled[row];
        if (stalled[row])
            *ARENA_PUSH(data->arena, analysis->flags.stalls, analysis->flags.stall_count) = row;
    }
    for (size_t i = 0; i < seen->count; i++) {
        struct observation item = seen->items[i];
        item.z = values[item.row];
        if (!stalled[item.row] || !sound[item.cell])
            seen->items[kept++] = item;
    }
    seen->count = kept;
    arena_release(&scratch);
}

static void fit_chosen(struct analysis *analysis, struct fit *fit, struct observations *seen, double *scratch)
{
    correct_by_model(analysis, fit, seen);
    average(analysis, fit, seen, scratch);
    analysis->method = METHOD_MODEL;
    analysis->flags.drift = fit->model->drift > fit->model->noise / 2;
    fit->variance = fit->model->noise;
    fit->noise_df = fit->df = fit->model->df;
    for (struct fitted_cell *cell = fit->cells; cell < fit->cells + fit->count; cell++) {
        cell->noise = fit->variance;
        fit->noise += cell->noise / (double)(cell->count * fit->count);
    }
}

static void fit_fixed(struct analysis *analysis, struct fit *fit, struct observations *seen, double *scratch)
{
    const struct dataset *data = analysis->data;
    fit->rounds = rounds_keep_whole(seen, &analysis->flags);
    average(analysis, fit, seen, scratch);
    if (fit->rounds) {
        run_order_inspect(data, &analysis->flags);
        find_layouts(data, fit, seen);
        analysis->method = method_with_rounds(fit, &analysis->flags, analysis->reuse.trials > 0);
        jackknife_rounds(data->arena, fit, seen);
    } else {
        analysis->method = method_without_rounds(data, fit, scratch);
        analysis->flags.rounds_ignored = has_several_rounds(data);
    }
    residuals_inspect(analysis, fit, seen);
}

bool fit_cells(struct analysis *analysis, struct fit *fit, struct error *err)
{
    const struct dataset *data = analysis->data;
    analysis->summaries = ARENA_NEW(data->arena, struct cell_summary, data->cell_count);
    struct observations seen = {.items = memory_new(data->row_count, sizeof *seen.items)};
    double *scratch = memory_new(data->row_count, sizeof *scratch);
    bool ok = observe(analysis, &seen, err);
    if (ok) {
        summarise(analysis, &seen, scratch);
        reuse_correct(analysis, &seen);
        bool chosen = data->settings.chosen && seen.count > 1 && data->factor_count;
        (chosen ? fit_chosen : fit_fixed)(analysis, fit, &seen, scratch);
    }
    analysis->cells = fit->count;
    analysis->rounds = fit->rounds;
    free(scratch);
    free(seen.items);
    return ok;
}

const char *method_name(enum method method)
{
    static const char *const names[] = {"by_round", "residuals", "welch", "pooled", "lenth", "model", "none"};
    return names[method];
}
