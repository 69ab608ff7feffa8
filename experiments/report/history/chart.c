/* Each run as a dot with its interval, and each stretch between two steps as a line. */
#include <inttypes.h>
#include <math.h>

#include "experiments/report/charts/axis.h"
#include "experiments/report/findings/words.h"
#include "experiments/report/history/history.h"

enum {
    AXIS_ROOM = 52,
    PLOT_HEIGHT = 220,
    LABEL_ROOM = 16, /* above the plot, for the steps */
    LABEL_WIDTH = 56,
    ROOM_FOR_INTERVALS = 6, /* in pixels for each run */
};

struct history_plot {
    const struct run_history *past;
    struct svg *svg;
    struct box box;
    struct axis axis;
};

static double x_of(const struct history_plot *plot, double point)
{
    return plot->box.x + plot->box.width * (point + 0.5) / (double)plot->past->history.point_count;
}

static void draw_stretch(const struct history_plot *plot, size_t from, size_t to, double level)
{
    double y = axis_px(&plot->axis, history_shown(&plot->past->history, level));
    svg_line(plot->svg, (struct point){x_of(plot, (double)from - 0.5), y},
             (struct point){x_of(plot, (double)to - 0.5), y}, "thick");
}

static void draw_steps(const struct history_plot *plot)
{
    const struct history *history = &plot->past->history;
    struct speaker speaker = {plot->svg->arena, .part = &history->basis};
    double level = NAN, last_label_x = -INFINITY;
    size_t from = 0;
    for (size_t i = 0; i < history->point_count; i++)
        level = isnan(history->points[i].level) ? level : history->points[i].level;
    for (size_t i = 0; i < history->step_count; i++) {
        const struct history_step *step = &history->steps[i];
        const char *tone = step->size.verdict == VERDICT_IMPROVED ? "good" : "bad";
        double x = x_of(plot, (double)step->point - 0.5);
        draw_stretch(plot, from, step->point, step->before);
        svg_line(plot->svg, (struct point){x, plot->box.y}, (struct point){x, plot->box.y + plot->box.height},
                 svg_classes(plot->svg, tone, "dashed"));
        if (x - last_label_x >= LABEL_WIDTH) {
            svg_text(plot->svg, (struct point){fmin(x, plot->svg->width - LABEL_WIDTH / 2.0), plot->box.y - 9},
                     svg_classes(plot->svg, tone, "bold middle"), words_gain(&speaker, &step->size));
            last_label_x = x;
        }
        from = step->point;
    }
    draw_stretch(plot, from, history->point_count, level);
}

static void draw_runs(const struct history_plot *plot, const struct interval *shown)
{
    const struct history *history = &plot->past->history;
    struct svg *svg = plot->svg;
    bool roomy = plot->box.width / (double)history->point_count >= ROOM_FOR_INTERVALS;
    for (size_t i = 0; i < history->point_count; i++) {
        const struct run_history_entry *run = &plot->past->runs[i];
        struct point at = {x_of(plot, (double)i), axis_px(&plot->axis, shown[i].value)};
        const char *source = store_sources_brief(svg->arena, run->sources, run->source_count);
        svg_open_tip(svg, arena_printf(svg->arena, "run %" PRId64 ": %s %s", run->id, digits_value(shown[i]).value,
                                       source ? source : ""));
        if (roomy)
            svg_line(svg, (struct point){at.x, axis_px(&plot->axis, shown[i].low)},
                     (struct point){at.x, axis_px(&plot->axis, shown[i].high)}, "series1");
        if (isnan(shown[i].value))
            svg_shape(svg, (struct point){at.x, plot->box.y + plot->box.height}, SHAPE_CROSS, "line thick bad");
        else if (history->points[i].odd)
            svg_shape(svg, at, SHAPE_DIAMOND, "hollow series2");
        else if (roomy)
            svg_shape(svg, at, SHAPE_CIRCLE, "solid series1");
        else
            svg_line(svg, at, (struct point){at.x + 0.1, at.y}, "line series1 specks");
        svg_close_tip(svg);
    }
}

static void draw_numbers(const struct history_plot *plot)
{
    size_t count = plot->past->history.point_count, every = (size_t)ceil((double)count * 40 / plot->box.width);
    double y = plot->box.y + plot->box.height + 14;
    svg_text(plot->svg, (struct point){plot->box.x - 6, y}, "small soft end", "run");
    for (size_t i = every / 2; i < count; i += every)
        svg_text(plot->svg, (struct point){x_of(plot, (double)i), y}, "small soft middle",
                 arena_printf(plot->svg->arena, "%" PRId64, plot->past->runs[i].id));
    plot->svg->y = y + 12;
}

void history_draw(const struct run_history *past, struct svg *svg)
{
    const struct history *history = &past->history;
    struct interval *shown = ARENA_NEW(svg->arena, struct interval, history->point_count);
    struct legend_item legend[4] = {{SHAPE_CIRCLE, "solid series1", "a run"},
                                    {SHAPE_DASH, "line thick", "lasting level"}};
    size_t legend_count = 2;
    bool any_odd = false;
    for (size_t i = 0; i < history->point_count; i++) {
        shown[i] = history_interval(history, &history->points[i].number);
        any_odd |= history->points[i].odd;
    }
    if (any_odd)
        legend[legend_count++] = (struct legend_item){SHAPE_DIAMOND, "hollow series2", "stands apart"};
    if (history->numbered < history->point_count)
        legend[legend_count++] = (struct legend_item){SHAPE_CROSS, "line thick bad", "no number"};
    svg_heading(svg, arena_printf(svg->arena, "The history of %s", past->name), history_basis(svg->arena, past));
    svg_legend(svg, legend, legend_count);
    struct history_plot plot = {
        past,
        svg,
        {SVG_MARGIN + AXIS_ROOM, round(svg->y + LABEL_ROOM), svg->width - 2 * SVG_MARGIN - AXIS_ROOM, PLOT_HEIGHT},
        axis_new(!history->of_gain       ? AXIS_VALUE
                 : history->basis.linear ? AXIS_CHANGE
                                         : AXIS_PERCENT)};
    axis_cover_intervals(&plot.axis, shown, history->point_count);
    axis_draw_upright(svg, &plot.axis, plot.box);
    draw_steps(&plot);
    draw_runs(&plot, shown);
    draw_numbers(&plot);
}
