#include "experiments/report/charts/axis.h"

#include <math.h>

struct axis axis_new(enum axis_kind kind)
{
    double start = kind == AXIS_CHANGE || kind == AXIS_PERCENT || kind == AXIS_TIMES ? 0 : NAN;
    return (struct axis){.kind = kind, .least = start, .most = start};
}

struct axis axis_for_values(double least, double most)
{
    return axis_new(least > 0 && most > AXIS_WIDEST_LINEAR * least ? AXIS_LOG_VALUE : AXIS_VALUE);
}

bool axis_is_logarithmic(const struct axis *axis)
{
    return axis->kind == AXIS_MICROSECONDS || axis->kind == AXIS_LOG_VALUE;
}

void axis_cover(struct axis *axis, double value)
{
    if (!isfinite(value) || (axis_is_logarithmic(axis) && value <= 0))
        return;
    axis->least = fmin(axis->least, value);
    axis->most = fmax(axis->most, value);
}

static double ratio_of(double percent)
{
    return 1 + percent / 100;
}

static double percent_of(double ratio)
{
    return 100 * (ratio - 1);
}

void axis_cover_intervals(struct axis *axis, const struct interval *intervals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        axis_cover(axis, intervals[i].value);
    /* Two rounds can give an interval that is a hundred times as wide as any estimate. */
    double reach = fmax(3 * (axis->most - axis->least), axis->kind == AXIS_PERCENT ? 25 : 0);
    double floor = reach > 0 ? axis->least - reach : -INFINITY, ceiling = reach > 0 ? axis->most + reach : INFINITY;
    if (axis->kind == AXIS_TIMES) {
        floor = percent_of(ratio_of(axis->least) / 3);
        ceiling = percent_of(ratio_of(axis->most) * 3);
    } else if (axis_is_logarithmic(axis)) {
        floor = axis->least / 3;
        ceiling = axis->most * 3;
    }
    for (size_t i = 0; i < count; i++) {
        if (isfinite(intervals[i].low) && isfinite(intervals[i].high)) {
            axis_cover(axis, fmax(intervals[i].low, floor));
            axis_cover(axis, fmin(intervals[i].high, ceiling));
        }
    }
}

static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), lead = least / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

static void add_tick(struct axis *axis, double tick)
{
    if (tick >= axis->least && tick <= axis->most && axis->tick_count < AXIS_MAX_TICKS)
        axis->ticks[axis->tick_count++] = tick;
}

static void place_linear(struct axis *axis, double tick_count)
{
    if (!(axis->most - axis->least > 1e-9 * fabs(axis->most))) {
        double middle = isnan(axis->most) ? 0 : axis->most, half = middle == 0 ? 1 : fabs(middle) / 20;
        axis->least = middle - half;
        axis->most = middle + half;
    }
    double slack = (axis->most - axis->least) * 0.03;
    axis->least -= axis->kind == AXIS_VALUE && axis->least == 0 ? 0 : slack;
    axis->most += slack;
    double step = round_step((axis->most - axis->least) / tick_count), first = ceil(axis->least / step);
    for (int i = 0; i < AXIS_MAX_TICKS; i++)
        add_tick(axis, (first + i) * step + 0.0); /* which turns -0 into 0 */
}

static void place_logarithmic(struct axis *axis, double spacing_px)
{
    axis->least = isnan(axis->least) ? 1 : axis->least / 1.5;
    axis->most = isnan(axis->most) ? 10 : axis->most * 1.5;
    int first = (int)floor(log10(axis->least)), last = (int)floor(log10(axis->most));
    double decade_px = fabs(axis->to_px - axis->from_px) / log10(axis->most / axis->least);
    bool roomy = decade_px >= 2 * spacing_px;
    for (int power = first; power <= last; power += (int)ceil(0.75 * spacing_px / decade_px)) {
        add_tick(axis, pow(10, power));
        add_tick(axis, roomy ? 2 * pow(10, power) : NAN);
        add_tick(axis, roomy ? 5 * pow(10, power) : NAN);
    }
}

static void place_times(struct axis *axis)
{
    double least = fmax(ratio_of(axis->least), 1e-12) / 1.2, most = ratio_of(axis->most) * 1.2;
    axis->least = percent_of(least);
    axis->most = percent_of(most);
    for (int power = (int)floor(log10(least)); power <= (int)floor(log10(most)); power++) {
        add_tick(axis, percent_of(pow(10, power)));
        add_tick(axis, most / least < 2000 ? percent_of(3 * pow(10, power)) : NAN);
    }
}

static bool is_upright(const struct axis *axis)
{
    return axis->to_px < axis->from_px;
}

void axis_place(struct axis *axis, double from_px, double to_px)
{
    axis->from_px = from_px;
    axis->to_px = to_px;
    double spacing_px = is_upright(axis) ? 30 : 52; /* labels side by side need more room than stacked ones */
    if (axis_is_logarithmic(axis))
        place_logarithmic(axis, spacing_px);
    else if (axis->kind == AXIS_TIMES)
        place_times(axis);
    else
        place_linear(axis, fmax(fabs(to_px - from_px) / spacing_px, 3));
}

static double scaled(const struct axis *axis, double value)
{
    return axis_is_logarithmic(axis) ? log(value) : axis->kind == AXIS_TIMES ? log(ratio_of(value)) : value;
}

double axis_px(const struct axis *axis, double value)
{
    if (isnan(value))
        return NAN;
    value = fmin(fmax(value, axis->least), axis->most);
    double from = scaled(axis, axis->least), share = (scaled(axis, value) - from) / (scaled(axis, axis->most) - from);
    return axis->from_px + share * (axis->to_px - axis->from_px);
}

const char *axis_label(struct arena *arena, const struct axis *axis, double tick)
{
    static const struct {
        double from, unit;
        const char *suffix;
    } scales[] = {{1e9, 1e9, "G"}, {1e6, 1e6, "M"}, {1e4, 1e3, "k"}, {0, 1, ""}};
    if (axis->kind == AXIS_MICROSECONDS)
        return tick < 1e3   ? arena_printf(arena, "%g µs", tick)
               : tick < 1e6 ? arena_printf(arena, "%g ms", tick / 1e3)
                            : arena_printf(arena, "%g s", tick / 1e6);
    if (axis->kind == AXIS_TIMES)
        return arena_printf(arena, "×%.5g", ratio_of(tick));
    if (tick == 0)
        return "0";
    if (axis->kind == AXIS_PERCENT)
        return arena_printf(arena, "%+.7g%%", tick);
    size_t i = 0;
    while ((axis_is_logarithmic(axis) ? tick : fmax(fabs(axis->least), fabs(axis->most))) < scales[i].from)
        i++;
    return arena_printf(arena, axis->kind == AXIS_CHANGE ? "%+.7g%s" : "%.7g%s", tick / scales[i].unit,
                        scales[i].suffix);
}

const char *axis_grid_classes(double tick)
{
    return tick == 0 ? "soft" : "grid";
}

static struct point point_at(const struct axis *axis, double along, double across)
{
    return is_upright(axis) ? (struct point){across, along} : (struct point){along, across};
}

static void draw_end(struct svg *svg, const struct axis *axis, double value, double across, const char *classes)
{
    double along = axis_px(axis, value), inwards = value > axis->most ? -5 : value < axis->least ? 5 : 0;
    double back = along + (is_upright(axis) ? -inwards : inwards);
    const struct point points[] = {point_at(axis, back, across - 3.5), point_at(axis, along, across),
                                   point_at(axis, back, across + 3.5)};
    svg_polyline(svg, points, COUNT_OF(points), classes);
}

void axis_draw_interval(struct svg *svg, const struct axis *axis, struct interval interval, double across,
                        const char *classes)
{
    svg_line(svg, point_at(axis, axis_px(axis, interval.low), across),
             point_at(axis, axis_px(axis, interval.high), across), classes);
    draw_end(svg, axis, interval.low, across, classes);
    draw_end(svg, axis, interval.high, across, classes);
}

void axis_draw_upright(struct svg *svg, struct axis *axis, struct box plot)
{
    axis_place(axis, plot.y + plot.height, plot.y);
    for (size_t i = 0; i < axis->tick_count; i++) {
        double tick = axis->ticks[i], y = axis_px(axis, tick);
        svg_line(svg, (struct point){plot.x, y}, (struct point){plot.x + plot.width, y}, axis_grid_classes(tick));
        svg_text(svg, (struct point){plot.x - 6, y}, "small soft end", axis_label(svg->arena, axis, tick));
    }
}
