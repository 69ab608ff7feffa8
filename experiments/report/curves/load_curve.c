/* Latency against throughput, from a sweep of the load's rate or from the steps of a search. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/artefact.h"
#include "base/counter_names.h"
#include "base/text.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/report/curves/curves.h"
#include "experiments/report/curves/means.h"
#include "experiments/report/curves/plot.h"
#include "experiments/report/selection.h"

/* The columns of ARTEFACT_SEARCH, but for the last. */
enum {
    OFFERED,
    RPS,
    P50,
    P99,
    FIGURES
};
static const char *const figure_names[FIGURES] = {METRIC_OFFERED, "rps", "p50_us", "p99_us"};

static const double WIDEST_LINEAR = 32; /* times, from the least throughput to the greatest */
static const double ALIKE = 1.03; /* the steps of a cell's searches are one point while their rates are this close */

struct load_point {
    struct interval figures[FIGURES];
    size_t cell;
    bool saturated, missed_goal;
};

struct load_line {
    size_t cell; /* the first of its own */
    struct load_point *points;
    size_t count;
    struct step {
        double figures[FIGURES], met;
        size_t round;
    } * steps;
    size_t step_count;
};

struct load_curve {
    const struct writeup *writeup;
    size_t swept; /* a factor, or DATASET_NONE for searches */
    struct load_line *lines;
    size_t count;
};

static bool falls_short(const struct load_point *point, double enough)
{
    return point->figures[RPS].value < bottleneck_enough_rps(point->figures[OFFERED].value, enough);
}

static bool differ_only_in(const struct dataset *data, size_t a, size_t b, size_t factor)
{
    for (size_t f = 0; f < data->factor_count; f++)
        if (f != factor && data->cells[a].levels[f] != data->cells[b].levels[f])
            return false;
    return true;
}

static struct load_line *line_of(struct load_curve *curve, size_t cell)
{
    for (size_t i = 0; i < curve->count; i++)
        if (differ_only_in(curve->writeup->analyses->data, curve->lines[i].cell, cell, curve->swept))
            return &curve->lines[i];
    struct load_line *line = ARENA_PUSH(curve->writeup->arena, curve->lines, curve->count);
    *line = (struct load_line){.cell = cell};
    return line;
}

/* ---- A sweep ---- */

static size_t find_swept(const struct dataset *data, const struct interval *offered)
{
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        uint16_t levels[DATASET_MAX_FACTORS];
        for (size_t f = 0; f < data->factor_count && isfinite(offered[cell].value); f++) {
            memcpy(levels, data->cells[cell].levels, data->factor_count * sizeof *levels);
            levels[f] = (uint16_t)((levels[f] + 1U) % data->factors[f].level_count);
            size_t other = dataset_find_cell(data, levels);
            if (other != DATASET_NONE && fabs(offered[other].value - offered[cell].value) > 0.5)
                return f;
        }
    }
    return DATASET_NONE;
}

static int by_offered(const void *left, const void *right)
{
    double a = ((const struct load_point *)left)->figures[OFFERED].value;
    double b = ((const struct load_point *)right)->figures[OFFERED].value;
    return (a > b) - (a < b);
}

static bool read_sweep(struct load_curve *curve, struct error *err)
{
    const struct writeup *writeup = curve->writeup;
    const struct dataset *data = writeup->analyses->data;
    struct interval *means[FIGURES], *enough;
    if (!means_of_metric(writeup, METRIC_OFFERED, &means[OFFERED], err))
        return false;
    size_t named = dataset_find_factor(data, "rate"); /* all that a CSV file may have */
    for (size_t cell = 0; named != DATASET_NONE && cell < data->cell_count; cell++)
        if (record_find_metric(writeup->record, METRIC_OFFERED) == DATASET_NONE)
            means[OFFERED][cell].value = numeric_value(&data->factors[named], data->cells[cell].levels[named]);
    curve->swept = find_swept(data, means[OFFERED]);
    if (curve->swept == DATASET_NONE)
        return true;
    for (size_t i = RPS; i < FIGURES; i++)
        if (!means_of_metric(writeup, figure_names[i], &means[i], err))
            return false;
    if (!means_of_metric(writeup, METRIC_ENOUGH, &enough, err))
        return false;
    for (size_t cell = 0; cell < data->cell_count; cell++) {
        if (!isfinite(means[OFFERED][cell].value + means[RPS][cell].value))
            continue;
        struct load_line *line = line_of(curve, cell);
        struct load_point point = {
            .figures = {means[OFFERED][cell], means[RPS][cell], means[P50][cell], means[P99][cell]}, .cell = cell};
        point.saturated = falls_short(&point, enough[cell].value);
        *ARENA_PUSH(writeup->arena, line->points, line->count) = point;
    }
    for (size_t i = 0; i < curve->count; i++)
        qsort(curve->lines[i].points, curve->lines[i].count, sizeof *curve->lines->points, by_offered);
    return true;
}

/* ---- Searches ---- */

static void take_steps(void *context, size_t row, const struct record_trial *trial)
{
    struct load_curve *curve = context;
    struct arena *arena = curve->writeup->arena;
    if (!trial->artefact || trial->cause)
        return;
    struct load_line *line = line_of(curve, curve->writeup->analyses->data->rows[row].cell);
    for (char **text = text_split(arena, trial->artefact, "\n", NULL); *text; text++) {
        struct step step = {.round = trial->round};
        char *rest = *text;
        for (size_t i = 0; i < FIGURES; i++)
            step.figures[i] = strtod(rest, &rest);
        step.met = strtod(rest, NULL);
        if (step.figures[RPS] > 0)
            *ARENA_PUSH(arena, line->steps, line->step_count) = step;
    }
}

static int by_rate(const void *left, const void *right)
{
    double a = ((const struct step *)left)->figures[OFFERED], b = ((const struct step *)right)->figures[OFFERED];
    return (a > b) - (a < b);
}

static void join_steps(const struct writeup *writeup, struct load_line *line)
{
    const struct step *steps = line->steps;
    struct round_value *seen = ARENA_NEW(writeup->arena, struct round_value, line->step_count);
    if (line->step_count)
        qsort(line->steps, line->step_count, sizeof *steps, by_rate);
    for (size_t start = 0, end = 0; start < line->step_count; start = end) {
        double met = steps[end++].met;
        for (; end < line->step_count && steps[end].figures[OFFERED] <= ALIKE * steps[start].figures[OFFERED]; end++)
            met += steps[end].met;
        struct load_point point = {.cell = line->cell, .missed_goal = 2 * met <= (double)(end - start)};
        for (size_t figure = 0; figure < FIGURES; figure++) {
            for (size_t i = start; i < end; i++)
                seen[i] = (struct round_value){steps[i].round, steps[i].figures[figure]};
            point.figures[figure] = means_of(writeup->analyses->data, seen + start, end - start, true);
        }
        /* A step that met its goals had no growing queue, though random arrivals may have left it short. */
        point.saturated = point.missed_goal && falls_short(&point, NAN);
        *ARENA_PUSH(writeup->arena, line->points, line->count) = point;
    }
}

static bool read_searches(struct load_curve *curve, struct error *err)
{
    const struct writeup *writeup = curve->writeup;
    if (record_find_metric(writeup->record, "slo_rps") != DATASET_NONE &&
        !record_each_row(writeup->record, writeup->analyses->data, (struct record_query){.artefact = ARTEFACT_SEARCH},
                         take_steps, curve, err))
        return false;
    for (size_t i = 0; i < curve->count; i++)
        join_steps(writeup, &curve->lines[i]);
    return true;
}

/* ---- Both ---- */

static int in_level_order(const void *left, const void *right, void *context)
{
    const struct load_curve *curve = context;
    const struct dataset *data = curve->writeup->analyses->data;
    const uint16_t *a = data->cells[((const struct load_line *)left)->cell].levels;
    const uint16_t *b = data->cells[((const struct load_line *)right)->cell].levels;
    for (size_t f = data->factor_count; f-- > 0;)
        if (f != curve->swept && a[f] != b[f])
            return a[f] - b[f];
    return 0;
}

static bool find_load_curve(const struct writeup *writeup, struct load_curve *curve, struct error *err)
{
    *curve = (struct load_curve){.writeup = writeup};
    if (!read_sweep(curve, err) || (curve->swept == DATASET_NONE && !read_searches(curve, err)))
        return false;
    if (!curve->count)
        return error_input(err, "it takes a factor whose levels set load.rate, or a load with `slo`");
    qsort_r(curve->lines, curve->count, sizeof *curve->lines, in_level_order, curve);
    struct load_line *chosen = ARENA_NEW(writeup->arena, struct load_line, writeup->cell_count);
    for (size_t i = 0, cell; i < writeup->cell_count; i++) {
        if (!selection_parse_cell(writeup, writeup->cells[i], &cell, err))
            return false;
        chosen[i] = *line_of(curve, cell);
    }
    if (writeup->cell_count) {
        curve->lines = chosen;
        curve->count = writeup->cell_count;
    }
    return true;
}

static const char *name_of(const struct load_curve *curve, const struct load_line *line)
{
    const struct writeup *writeup = curve->writeup;
    struct selection cell = selection_of_cell(writeup, line->cell);
    if (curve->swept != DATASET_NONE)
        selection_set_any(writeup, cell, &writeup->analyses->data->factors[curve->swept]);
    return selection_name(writeup, cell.levels);
}

static struct plot_line plot_line_of(const struct writeup *writeup, const struct load_line *line, size_t figure,
                                     const char *name, size_t index)
{
    struct arena *arena = writeup->arena;
    struct plot_line drawn = {.name = name, .style = (index + 1) % PLOT_MAX_LINES};
    for (const struct load_point *point = line->points; point < line->points + line->count; point++)
        if (point->figures[figure].value > 0)
            *ARENA_PUSH(arena, drawn.points, drawn.count) =
                (struct plot_point){point->figures[RPS], point->figures[figure], point->saturated || point->missed_goal,
                                    .tip = arena_printf(arena, "offered %s a second",
                                                        digits_plain(round(point->figures[OFFERED].value)).value),
                                    .cells = selection_of_cell(writeup, point->cell)};
    return drawn;
}

/* From 0, as such curves are usually drawn, unless the lower rates would all lie on the axis. */
static struct axis throughput_axis(const struct plot *plot)
{
    struct axis axis = axis_new(AXIS_VALUE);
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++)
        for (size_t i = 0; i < line->count; i++)
            axis_cover(&axis, line->points[i].x.value);
    if (axis.least > 0 && axis.most > WIDEST_LINEAR * axis.least)
        return axis_new(AXIS_LOG_VALUE);
    axis_cover(&axis, 0);
    return axis;
}

bool chart_load_curve(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    (void)part;
    struct arena *arena = svg->arena;
    struct load_curve curve;
    if (!find_load_curve(writeup, &curve, err))
        return false;
    bool swept = curve.swept != DATASET_NONE, alone = curve.count == 1;
    size_t figure = text_equal(writeup->analyses->data->metrics->name, figure_names[P50]) ? P50 : P99, points = 0;
    struct plot plot = {axis_new(AXIS_VALUE),
                        axis_new(AXIS_MICROSECONDS),
                        "requests answered in a second",
                        alone           ? "latency"
                        : figure == P50 ? "p50 latency"
                                        : "p99 latency",
                        260,
                        .marked = swept ? "saturated: the rate was not met" : "saturated, or missed the goal"};
    for (size_t i = 0; i < (alone ? 2 : curve.count) && i < PLOT_MAX_LINES; i++) {
        struct plot_line line =
            alone ? plot_line_of(writeup, curve.lines, i ? P50 : P99, i ? "p50" : "p99", i)
                  : plot_line_of(writeup, &curve.lines[i], figure, name_of(&curve, &curve.lines[i]), i);
        points += line.count;
        if (line.count)
            *ARENA_PUSH(arena, plot.lines, plot.line_count) = line;
    }
    if (!points)
        return error_input(err, "no trial has %s", figure_names[figure]);
    plot.x = throughput_axis(&plot);
    svg_heading(svg, "Latency against throughput",
                arena_printf(arena, "%s; %s", swept ? "a sweep of the rate" : "the steps of the searches",
                             means_basis(writeup)));
    plot_draw(writeup, svg, plot);
    svg_note(svg, swept ? "A line follows the offered rate, so it may turn back once the load is saturated."
                        : "A line follows the offered rate. A rate that only one round tried has no interval.");
    if (curve.count > PLOT_MAX_LINES)
        svg_note(svg, arena_printf(arena, "The table has all %zu lines, and --cell chooses among them.", curve.count));
    return true;
}

bool tables_load_curve(const struct writeup *writeup, struct table *table, struct error *err)
{
    struct load_curve curve;
    if (!find_load_curve(writeup, &curve, err))
        return false;
    bool swept = curve.swept != DATASET_NONE;
    table->title = "Latency against throughput";
    table_column(table, TABLE_TEXT, "line", curve.count > 1 ? "Cell" : NULL);
    table_column(table, TABLE_NUMBER, figure_names[OFFERED], "Offered");
    table_end_names(table);
    for (size_t i = RPS; i < FIGURES; i++)
        table_column(table, TABLE_ESTIMATE, figure_names[i], figure_names[i]);
    table_column(table, TABLE_TEXT, "saturated", "Saturated");
    table_column(table, TABLE_TEXT, "met_goal", swept ? NULL : "Met the goal");
    for (const struct load_line *line = curve.lines; line < curve.lines + curve.count; line++) {
        for (const struct load_point *point = line->points; point < line->points + line->count; point++) {
            table_text(table, name_of(&curve, line));
            table_number(table, round(point->figures[OFFERED].value));
            for (size_t i = RPS; i < FIGURES; i++)
                table_value(table, point->figures[i], isfinite(point->figures[i].value) ? TIER_MEASURED : TIER_UNKNOWN);
            table_text(table, point->saturated ? "yes" : "no")->tone = point->saturated ? TABLE_BAD : TABLE_FAINT;
            table_text(table, swept ? NULL : point->missed_goal ? "no" : "yes");
        }
    }
    table_note(table, "A saturated load fell more than 5%% short of its rate, so its latencies are those of a growing "
                      "queue.");
    means_note(writeup, table);
    return true;
}
