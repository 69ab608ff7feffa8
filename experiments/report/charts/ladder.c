/* An order as a waterfall. */
#include <math.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/charts/common.h"
#include "experiments/report/charts/rows.h"

enum {
    BAR_HEIGHT = 18
};

struct waterfall {
    const struct writeup *writeup;
    const struct analysis *part;
    const struct ladder *ladder;
    const struct number *total; /* or NULL for the ladder's own */
    struct row *rows;           /* the baseline, the steps, and the end */
    struct axis axis;
    bool from_zero;
};

static struct amount value_before(const struct waterfall *chart, size_t step)
{
    return step ? chart->ladder->steps[step - 1].value : chart->part->baseline;
}

/* Where the step's bar could end, by the interval of its gain. */
static struct interval reach(const struct waterfall *chart, size_t index)
{
    const struct ladder_step *step = &chart->ladder->steps[index];
    double before = value_before(chart, index).value;
    if (chart->part->linear)
        return (struct interval){step->value.value, before + step->gain.lo, before + step->gain.hi};
    return (struct interval){step->value.value, before * exp(step->gain.lo), before * exp(step->gain.hi)};
}

static void name_rows(struct svg *svg, struct waterfall *chart)
{
    const struct analysis *part = chart->part;
    size_t count = chart->ladder->step_count;
    chart->rows = ARENA_NEW(svg->arena, struct row, count + 2);
    chart->rows[0] = (struct row){
        .name = "baseline",
        .figure = writeup_amount_text(svg->arena, part->baseline),
        .detail = analysis_fails(part, 0) ? "always failed" : NULL,
        .strong = true,
    };
    svg->tiers_seen[part->baseline.tier] = true;
    for (size_t i = 0; i < count; i++) {
        const struct ladder_step *step = &chart->ladder->steps[i];
        const char *range = arena_text(svg->arena, writeup_digits(part, writeup_gain(part, &step->gain)).range);
        chart->rows[i + 1] = (struct row){
            .name = part->credits[step->factor].target->name,
            .figure = chart_gain_text(svg, part, &step->gain),
            .detail = step->fails       ? "always failed"
                      : step->ruled_out ? "ruled out"
                                        : range,
        };
    }
    const struct ladder_step *last = &chart->ladder->steps[count - 1];
    const struct number *total = chart->total ? chart->total : &last->cumulative;
    chart->rows[count + 1] = (struct row){
        .name = count == 1                         ? "result"
                : count < part->data->factor_count ? "together"
                                                   : "all changes",
        .figure = writeup_amount_text(svg->arena, last->value),
        .detail = last->fails ? "always failed" : writeup_gain_full(svg->arena, part, total),
        .strong = true,
    };
}

/* Bars must start at zero, but small steps would vanish on such an axis, and a logarithmic one has none. Then the ends
 * become points. */
static void choose_axis(struct svg *svg, struct waterfall *chart)
{
    size_t count = chart->ladder->step_count;
    struct interval *intervals = ARENA_NEW(svg->arena, struct interval, count + 2);
    for (size_t i = 0; i < count; i++)
        intervals[i] = reach(chart, i);
    intervals[count] = writeup_amount(chart->part->baseline);
    intervals[count + 1] = writeup_amount(value_before(chart, count));
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count + 2; i++) {
        least = fmin(least, intervals[i].value);
        most = fmax(most, intervals[i].value);
    }
    chart->axis = chart->part->linear ? axis_new(AXIS_VALUE) : axis_for_values(least, most);
    axis_cover_intervals(&chart->axis, intervals, count + 2);
    chart->from_zero = chart->axis.kind == AXIS_VALUE && chart->axis.least < 0.6 * chart->axis.most;
    if (chart->from_zero)
        axis_cover(&chart->axis, 0);
}

static void draw_bar(struct svg *svg, const struct waterfall *chart, struct interval span, double y,
                     const char *classes)
{
    double from = axis_px(&chart->axis, span.low), to = axis_px(&chart->axis, span.high);
    if (!isnan(from + to))
        svg_box(svg, (struct box){fmin(from, to), y - BAR_HEIGHT / 2.0, fmax(fabs(to - from), 1.5), BAR_HEIGHT},
                classes);
}

static const char *fill(enum tier tier)
{
    return tier == TIER_MEASURED ? "solid" : "pale";
}

static void open_rung(struct svg *svg, const struct waterfall *chart, size_t steps)
{
    uint64_t set = 0;
    for (size_t i = 0; i < steps; i++)
        set |= set_of(chart->ladder->steps[i].factor);
    chart_open_cells(chart->writeup, svg, selection_of_set(chart->writeup, chart->part, set, NULL));
}

static void draw_end(struct svg *svg, const struct waterfall *chart, size_t steps, double y)
{
    struct amount value = value_before(chart, steps);
    open_rung(svg, chart, steps);
    if (chart->from_zero)
        draw_bar(svg, chart, (struct interval){.high = value.value}, y, svg_classes(svg, fill(value.tier), "plain"));
    else
        svg_shape(svg, (struct point){axis_px(&chart->axis, value.value), y}, SHAPE_CIRCLE, fill(value.tier));
    axis_draw_interval(svg, &chart->axis, writeup_amount(value), y, "");
    chart_close_cells(chart->writeup, svg);
}

static void draw_bars(struct svg *svg, const struct waterfall *chart)
{
    size_t count = chart->ladder->step_count;
    for (size_t i = 0; i <= count && !svg_is_narrow(svg); i++) {
        double x = axis_px(&chart->axis, value_before(chart, i).value);
        svg_line(svg, (struct point){x, chart->rows[i].y}, (struct point){x, chart->rows[i + 1].y}, "plain");
    }
    draw_end(svg, chart, 0, chart->rows[0].y);
    for (size_t i = 0; i < count; i++) {
        const struct ladder_step *step = &chart->ladder->steps[i];
        struct interval span = {.low = value_before(chart, i).value, .high = step->value.value};
        double y = chart->rows[i + 1].y;
        open_rung(svg, chart, i + 1);
        draw_bar(svg, chart, span, y, svg_classes(svg, fill(step->gain.tier), chart_tone(chart->part, &step->gain)));
        axis_draw_interval(svg, &chart->axis, reach(chart, i), y, "");
        chart_close_cells(chart->writeup, svg);
    }
    draw_end(svg, chart, count, chart->rows[count + 1].y);
}

static void draw(struct svg *svg, struct waterfall chart, const char *title)
{
    name_rows(svg, &chart);
    choose_axis(svg, &chart);
    chart_heading(chart.writeup, chart.part, svg, title);
    const char *scale = chart.axis.kind == AXIS_LOG_VALUE ? " (on a log scale)"
                        : chart.from_zero                 ? ""
                                                          : " (the axis does not start at 0)";
    rows_draw(svg, chart.rows, chart.ladder->step_count + 2, &chart.axis,
              arena_printf(svg->arena, "%s%s", chart.part->metric->name, scale));
    draw_bars(svg, &chart);
}

bool chart_ladder(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    struct named_orders orders;
    if (!chart_needs_changes(part, err) || !writeup_orders(writeup, part, false, &orders, err))
        return false;
    if (!orders.items[0].ladder->step_count)
        return error_input(err, "no change has a trial that worked");
    for (const struct named_order *order = orders.items; order < orders.items + orders.count; order++)
        draw(svg, (struct waterfall){writeup, part, .ladder = order->ladder},
             order->typed ? "The changes, one after another"
                          : arena_printf(svg->arena, "The changes, one after another, in the %s order", order->name));
    return true;
}

bool chart_recommended(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    const struct ladder *order = part->recommended ? part->recommended->order : NULL;
    if (!order || !order->step_count || order->tier >= TIER_ASSUMED || !part->reference_is_baseline)
        return error_input(err, "no steps lead to a recommended cell");
    /* The total is the answer's, whose interval allows for levels that were picked. */
    draw(svg, (struct waterfall){writeup, part, order, .total = &part->recommended->cell.gain},
         "The recommended changes, one after another");
    return true;
}
