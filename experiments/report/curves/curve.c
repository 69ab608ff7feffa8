/* A metric against a numeric factor, with a line for each level of another. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/word_list.h"
#include "experiments/report/curves/curves.h"
#include "experiments/report/curves/means.h"
#include "experiments/report/curves/plot.h"
#include "experiments/report/selection.h"

struct curve {
    const struct dataset *data;
    size_t x, by; /* factors; the latter may be DATASET_NONE */
    const uint16_t *rising;
    uint16_t held[DATASET_MAX_FACTORS]; /* the levels of the others */
    const struct dataset_metric *metrics;
    size_t metric_count;
};

static bool choose_x(const struct writeup *writeup, struct curve *curve, struct error *err)
{
    const struct dataset *data = curve->data;
    if (writeup->x && !dataset_typed_factor(data, writeup->x, &curve->x, err))
        return error_wrap(err, "--x");
    for (size_t f = 0; f < data->factor_count && !curve->rising; f++) {
        if (writeup->x ? f != curve->x : text_equal(data->factors[f].name, writeup->by))
            continue;
        curve->x = f;
        curve->rising = numeric_order(writeup->arena, &data->factors[f]).rising;
    }
    return curve->rising || error_input(err, "%s levels that are three or more numbers, such as `levels: [1, 2, 4]`",
                                        writeup->x ? "--x needs a factor with" : "no factor has");
}

/* By default the first of those with the fewest levels. */
static bool choose_by(const struct writeup *writeup, struct curve *curve, struct error *err)
{
    const struct dataset *data = curve->data;
    if (writeup->by)
        return (dataset_typed_factor(data, writeup->by, &curve->by, err) || error_wrap(err, "--by")) &&
               (curve->by != curve->x || error_input(err, "--x and --by name the same factor; give two"));
    for (size_t f = 0; f < data->factor_count; f++)
        if (f != curve->x && data->factors[f].level_count > 1 &&
            (curve->by == DATASET_NONE || data->factors[f].level_count < data->factors[curve->by].level_count))
            curve->by = f;
    return true;
}

static void choose_metrics(const struct writeup *writeup, struct curve *curve)
{
    const struct dataset *data = curve->data;
    curve->metrics = data->metrics;
    curve->metric_count = data->metric_count;
    if (!writeup->analyses->parts->geometric_mean)
        return;
    struct dataset_metric *mean = arena_copy(writeup->arena, writeup->analyses->parts->metric, sizeof *mean);
    mean->name = arena_printf(writeup->arena, "geometric mean of %s", data->pattern);
    mean->values = ARENA_NEW(writeup->arena, double, data->row_count);
    for (size_t r = 0; r < data->row_count; r++) {
        for (size_t m = 0; m < data->metric_count; m++)
            mean->values[r] += log(data->metrics[m].values[r]);
        mean->values[r] = exp(mean->values[r] / (double)data->metric_count);
    }
    curve->metrics = mean;
    curve->metric_count = 1;
}

static bool find_curve(const struct writeup *writeup, struct curve *curve, struct error *err)
{
    const struct dataset *data = writeup->analyses->data;
    *curve = (struct curve){data, .by = DATASET_NONE};
    size_t cell = DATASET_NONE;
    if (writeup->cell_count > 1)
        return error_input(err, "a curve takes one --cell, for the levels of the other factors; --by gives more lines");
    if (!choose_x(writeup, curve, err) || !choose_by(writeup, curve, err) ||
        (writeup->cell_count && !selection_parse_cell(writeup, writeup->cells[0], &cell, err)))
        return false;
    for (size_t f = 0; f < data->factor_count; f++)
        curve->held[f] = cell == DATASET_NONE ? (uint16_t)data->factors[f].baseline : data->cells[cell].levels[f];
    choose_metrics(writeup, curve);
    return true;
}

static size_t line_count(const struct curve *curve)
{
    return curve->by == DATASET_NONE ? 1 : curve->data->factors[curve->by].level_count;
}

static size_t cell_at(const struct curve *curve, size_t line, size_t place)
{
    uint16_t levels[DATASET_MAX_FACTORS];
    memcpy(levels, curve->held, sizeof levels);
    levels[curve->x] = curve->rising[place];
    if (curve->by != DATASET_NONE)
        levels[curve->by] = (uint16_t)line;
    return dataset_find_cell(curve->data, levels);
}

/* "With o3=off and reno=off.", or NULL. */
static const char *held_note(struct arena *arena, const struct curve *curve)
{
    struct word_list held = {0};
    for (size_t f = 0; f < curve->data->factor_count; f++) {
        const struct factor *factor = &curve->data->factors[f];
        if (f != curve->x && f != curve->by && factor->level_count > 1)
            words_add(arena, &held, "%s=%s", factor->name, factor->levels[curve->held[f]]);
    }
    return held.count ? arena_printf(arena, "With %s.", words_join(arena, held, 8)) : NULL;
}

static bool add_line(const struct writeup *writeup, const struct curve *curve, const struct interval *means,
                     size_t level, struct plot *plot)
{
    struct arena *arena = writeup->arena;
    const struct factor *by = curve->by == DATASET_NONE ? NULL : &curve->data->factors[curve->by];
    struct plot_line line = {.name = by ? arena_printf(arena, "%s=%s", by->name, by->levels[level]) : NULL,
                             .style = (plot->line_count + 1) % PLOT_MAX_LINES};
    for (size_t i = 0; i < plot->tick_count; i++) {
        size_t cell = cell_at(curve, level, i);
        if (cell != DATASET_NONE && isfinite(means[cell].value))
            *ARENA_PUSH(arena, line.points, line.count) = (struct plot_point){
                {plot->ticks[i].at, NAN, NAN},
                means[cell],
                .tip = arena_printf(arena, "%s: %s", plot->ticks[i].text, digits_value(means[cell]).value),
                .cells = selection_of_cell(writeup, cell)};
    }
    if (line.count && plot->line_count < PLOT_MAX_LINES)
        *ARENA_PUSH(arena, plot->lines, plot->line_count) = line;
    return line.count > 0;
}

/* Over evenly spaced levels, values that grow no faster than they do keep a linear axis: a log axis would bend a
 * straight line, as if it met a limit. */
static struct axis choose_y(const struct plot *plot, const char *metric, bool by_ratio)
{
    struct axis values = axis_new(AXIS_VALUE), linear = values;
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++)
        for (size_t i = 0; i < line->count; i++)
            axis_cover(&values, line->points[i].y.value);
    axis_cover(&linear, 0);
    double least_level = plot->ticks[plot->ticks[0].at > 0 ? 0 : 1].at;
    if (!by_ratio && values.most / values.least <= 2 * plot->x.most / least_level)
        return linear;
    struct axis axis = plot_axis_for(metric, values.least, values.most);
    return axis_is_logarithmic(&axis) ? axis : linear;
}

static bool draw_metric(const struct writeup *writeup, const struct curve *curve, const struct dataset_metric *metric,
                        struct svg *svg)
{
    struct arena *arena = svg->arena;
    const struct factor *x = &curve->data->factors[curve->x];
    const struct interval *means = means_of_cells(curve->data, metric->values);
    struct plot plot = {.y_caption = metric->name, .height = 240};
    bool by_ratio = plot_along_levels(arena, &plot, x, curve->rising);
    size_t lines = 0;
    for (size_t level = 0; level < line_count(curve); level++)
        lines += add_line(writeup, curve, means, level, &plot);
    if (!lines)
        return false;
    plot.y = choose_y(&plot, metric->name, by_ratio);
    svg_heading(
        svg, arena_printf(arena, "%s against %s", metric->name, x->name),
        arena_printf(arena, "%s is better; %s", metric->lower_is_better ? "lower" : "higher", means_basis(writeup)));
    plot_draw(writeup, svg, plot);
    if (held_note(arena, curve))
        svg_note(svg, held_note(arena, curve));
    if (lines > plot.line_count)
        svg_note(svg, arena_printf(arena, "The table has all %zu lines.", lines));
    return true;
}

bool chart_curve(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    (void)part;
    struct curve curve;
    if (!find_curve(writeup, &curve, err))
        return false;
    bool drawn = false;
    for (size_t m = 0; m < curve.metric_count; m++)
        drawn |= draw_metric(writeup, &curve, &curve.metrics[m], svg);
    return drawn || error_input(err, "no trial has a value with the other factors at these levels; give --cell");
}

bool tables_curve(const struct writeup *writeup, struct table *table, struct error *err)
{
    struct curve curve;
    if (!find_curve(writeup, &curve, err))
        return false;
    const struct factor *x = &curve.data->factors[curve.x];
    const struct factor *by = curve.by == DATASET_NONE ? NULL : &curve.data->factors[curve.by];
    bool several = curve.metric_count > 1;
    table->title = arena_printf(table->arena, "%s against %s", several ? "Each metric" : curve.metrics->name, x->name);
    table_column(table, TABLE_TEXT, "metric", several ? "Metric" : NULL);
    table_column(table, TABLE_TEXT, "cell", NULL);
    table_column(table, TABLE_TEXT, "by", by ? by->name : NULL);
    table_column(table, TABLE_NUMBER, "x", x->name);
    table_end_names(table);
    table_column(table, TABLE_ESTIMATE, "mean", "Mean");
    for (const struct dataset_metric *metric = curve.metrics; metric < curve.metrics + curve.metric_count; metric++) {
        const struct interval *means = means_of_cells(curve.data, metric->values);
        for (size_t i = 0; i < line_count(&curve) * x->level_count; i++) {
            size_t line = i / x->level_count, place = i % x->level_count, cell = cell_at(&curve, line, place);
            if (cell == DATASET_NONE || !isfinite(means[cell].value))
                continue;
            const char *level = x->levels[curve.rising[place]];
            table_text(table, metric->name);
            table_text(table, selection_full_name(writeup, selection_of_cell(writeup, cell)));
            table_text(table, by ? by->levels[line] : NULL);
            table_shown(table, numeric_value(x, curve.rising[place]), level);
            table_value(table, means[cell], TIER_MEASURED);
            if (!several) /* where a row's name would lose its metric */
                selection_link_row(writeup, table, selection_of_cell(writeup, cell));
        }
    }
    if (held_note(table->arena, &curve))
        table_note(table, "%s", held_note(table->arena, &curve));
    means_note(writeup, table);
    return true;
}
