/* Latency by percentile, for the cells asked for or the rungs of the ladder. A cell's curve is that of all its trials'
 * requests together; where the load kept no histogram, it joins the percentiles that it did report. */
#include <math.h>
#include <string.h>

#include "base/histogram.h"
#include "base/names.h"
#include "base/text.h"
#include "experiments/analysis/rules.h"
#include "experiments/report/charts/common.h"

enum {
    MAX_CURVES = 6,
    MAX_NINES = 5,
    STEPS_IN_A_NINE = 20,
    AXIS_ROOM = 46,
    PLOT_HEIGHT = 260,
};

/* The percentiles that load tools report, after a test's prefix. */
static const struct histogram_metric reported[] = {
    {"p50_us", 50}, {"p75_us", 75},    {"p90_us", 90},      {"p95_us", 95},
    {"p99_us", 99}, {"p999_us", 99.9}, {"p9999_us", 99.99},
};

struct curve {
    struct selection cell;
    struct names stored_cells; /* that it matches */
    struct histogram *histogram;
    size_t trials, histograms;
    double log_sums[COUNT_OF(reported)], counts[COUNT_OF(reported)];
    struct point *points; /* x is in nines: 1 for 90%, 2 for 99% */
    size_t point_count;
};

struct curves {
    const struct record *record;
    const char *prefix; /* "GET." */
    struct curve items[MAX_CURVES];
    size_t count;
};

static void add_curve(const struct writeup *writeup, struct curves *curves, struct selection cell)
{
    curves->items[curves->count++] = (struct curve){.cell = cell,
                                                    .stored_cells = {.arena = writeup->arena},
                                                    .histogram = ARENA_NEW(writeup->arena, struct histogram, 1)};
}

static void choose_levels(const struct writeup *writeup, const struct analysis *part, struct curves *curves)
{
    for (size_t i = 0; i < part->change_count; i++) {
        struct selection cell = selection_of_set(writeup, part, 0, part->changes[i].name);
        selection_set(writeup, cell, part->data->factors, part->changes[i].level);
        add_curve(writeup, curves, cell);
    }
}

/* A long ladder is thinned out evenly. */
static void choose_rungs(const struct writeup *writeup, const struct analysis *part, const struct ladder *ladder,
                         struct curves *curves)
{
    size_t count = ladder->step_count, shown = count < MAX_CURVES ? count : MAX_CURVES - 1;
    uint64_t set = 0;
    for (size_t i = 0; i < count; i++) {
        set |= set_of(ladder->steps[i].factor);
        if ((i + 1) * shown / count == i * shown / count)
            continue;
        const char *change = part->credits[ladder->steps[i].factor].target->name;
        const char *name = arena_printf(writeup->arena, "%s %s", shown == count ? "+" : "up to", change);
        add_curve(writeup, curves, selection_of_set(writeup, part, set, name));
    }
}

static bool choose_cells(const struct writeup *writeup, const struct analysis *part, struct curves *curves,
                         struct error *err)
{
    if (writeup->cell_count > MAX_CURVES)
        return error_input(err, "the chart has room for %d cells, not %zu", MAX_CURVES, writeup->cell_count);
    for (size_t i = 0; i < writeup->cell_count; i++) {
        struct selection cell;
        if (!selection_parse(writeup, writeup->cells[i], &cell, err))
            return false;
        add_curve(writeup, curves, cell);
    }
    if (curves->count)
        return true;
    struct named_orders orders;
    if (!writeup_orders(writeup, part, false, &orders, err))
        return false;
    add_curve(writeup, curves, selection_of_set(writeup, part, 0, "baseline"));
    if (part->confirmed)
        add_curve(writeup, curves, selection_of_levels(writeup, part, part->confirmed->levels, SELECTION_BEST));
    else if (part->data->factor_count == 1 && part->change_count < MAX_CURVES)
        choose_levels(writeup, part, curves);
    else
        choose_rungs(writeup, part, orders.items[0].ladder, curves);
    return true;
}

static void add_reported(struct curve *curve, const char *prefix, const struct record_trial *trial)
{
    for (size_t m = 0; m < trial->metric_count; m++) {
        const struct store_metric *metric = &trial->metrics[m];
        for (size_t i = 0; i < COUNT_OF(reported) && text_starts(metric->name, prefix); i++) {
            if (text_equal(metric->name + strlen(prefix), reported[i].name) && metric->value > 0) {
                curve->log_sums[i] += log(metric->value);
                curve->counts[i]++;
            }
        }
    }
}

static bool match_trial(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct curves *curves = context;
    for (struct curve *curve = curves->items; !trial->cause && curve < curves->items + curves->count; curve++) {
        if (!selection_matches(curves->record, curve->cell, trial->levels))
            continue;
        names_add(&curve->stored_cells, trial->cell);
        curve->trials++;
        add_reported(curve, curves->prefix, trial);
    }
    return true;
}

static bool merge_histogram(void *context, const struct record_trial *trial, struct error *err)
{
    struct curve *curve = context;
    struct histogram histogram;
    if (trial->cause || !trial->artefact)
        return true;
    if (!histogram_parse(trial->artefact, &histogram))
        return error_input(err, "the latency histogram of trial %jd is damaged", (intmax_t)trial->id);
    histogram_merge(curve->histogram, &histogram);
    curve->histograms++;
    return true;
}

static bool read_curves(struct curves *curves, struct error *err)
{
    const struct record *record = curves->record;
    if (!record->each_trial(record, &(struct record_query){0}, match_trial, curves, err))
        return false;
    for (struct curve *curve = curves->items; record->run && !*curves->prefix && curve < curves->items + curves->count;
         curve++) {
        for (size_t i = 0; i < curve->stored_cells.count; i++) {
            struct record_query query = {.cell = curve->stored_cells.texts[i], .artefact = ARTEFACT_HISTOGRAM};
            if (!record->each_trial(record, &query, merge_histogram, curve, err))
                return false;
        }
    }
    return true;
}

static bool has_histogram(const struct curve *curve)
{
    return curve->histogram->count >= 100 && curve->histograms == curve->trials;
}

static void trace(struct arena *arena, struct curve *curve)
{
    /* A percentile needs ten requests beyond it, or it is just the slowest one. */
    double most_nines = has_histogram(curve) ? fmin(log10((double)curve->histogram->count / 10), MAX_NINES) : 0;
    for (int step = 1; step <= most_nines * STEPS_IN_A_NINE; step++) {
        double nines = (double)step / STEPS_IN_A_NINE;
        double us = (double)histogram_percentile_ns(curve->histogram, 100 - 100 * pow(10, -nines)) / 1e3;
        *ARENA_PUSH(arena, curve->points, curve->point_count) = (struct point){nines, us};
    }
    for (size_t i = 0; !has_histogram(curve) && i < COUNT_OF(reported); i++)
        if (curve->counts[i] > 0)
            *ARENA_PUSH(arena, curve->points, curve->point_count) =
                (struct point){-log10(1 - reported[i].percent / 100), exp(curve->log_sums[i] / curve->counts[i])};
}

static struct legend_item look_of(struct svg *svg, const struct curve *curve, size_t index)
{
    static const enum shape shapes[MAX_CURVES] = {SHAPE_CIRCLE, SHAPE_SQUARE, SHAPE_DIAMOND,
                                                  SHAPE_UP,     SHAPE_DOWN,   SHAPE_CIRCLE};
    const char *classes = arena_printf(svg->arena, "series%zu %s", index, index == 0 ? "hollow" : "solid");
    const char *name = curve->cell.name;
    return (struct legend_item){shapes[index], classes,
                                curve->point_count ? name : arena_printf(svg->arena, "%s (no data)", name)};
}

static void draw_curve(struct svg *svg, const struct curve *curve, size_t index, const struct axis *across,
                       const struct axis *up)
{
    struct point *pixels = ARENA_NEW(svg->arena, struct point, curve->point_count);
    for (size_t i = 0; i < curve->point_count; i++)
        pixels[i] = (struct point){axis_px(across, curve->points[i].x), axis_px(up, curve->points[i].y)};
    if (curve->point_count)
        svg_polyline(svg, pixels, curve->point_count, arena_printf(svg->arena, "thick series%zu", index));
    struct legend_item look = look_of(svg, curve, index);
    /* Marks are staggered, so that curves that coincide still show all of theirs. */
    for (size_t i = 0; i < curve->point_count; i++)
        if (!has_histogram(curve) || i % STEPS_IN_A_NINE == 2 + 3 * index)
            svg_shape(svg, pixels[i], look.shape, look.classes);
}

static void draw_percentiles(struct svg *svg, const struct axis *across, struct box plot)
{
    static const struct histogram_metric ticks[] = {{"50%", 50},     {"90%", 90},       {"99%", 99},
                                                    {"99.9%", 99.9}, {"99.99%", 99.99}, {"99.999%", 99.999}};
    double bottom = plot.y + plot.height;
    for (size_t i = 0; i < COUNT_OF(ticks) && -log10(1 - ticks[i].percent / 100) <= across->most; i++) {
        double x = axis_px(across, -log10(1 - ticks[i].percent / 100));
        svg_line(svg, (struct point){x, plot.y}, (struct point){x, bottom}, "grid");
        svg_text(svg, (struct point){x, bottom + 11}, "small soft middle", ticks[i].name);
    }
    svg_text(svg, (struct point){plot.x + plot.width / 2, bottom + 28}, "small soft middle",
             "share of requests that were at least this fast");
    svg->y = bottom + 34;
}

static void draw(const struct writeup *writeup, struct svg *svg, const struct curves *curves, struct axis *across,
                 struct axis *up)
{
    struct legend_item legend[MAX_CURVES];
    for (size_t i = 0; i < curves->count; i++)
        legend[i] = look_of(svg, &curves->items[i], i);
    svg_legend(svg, legend, curves->count);
    struct box plot = {SVG_MARGIN + AXIS_ROOM, svg->y + 4, svg->width - 2 * SVG_MARGIN - AXIS_ROOM - 6, PLOT_HEIGHT};
    across->most = (across->most < 2 ? ceil(across->most - 1e-9) : across->most) + 0.1; /* p75 and p95 have no tick */
    across->from_px = plot.x;
    across->to_px = plot.x + plot.width;
    axis_draw_upright(svg, up, plot);
    draw_percentiles(svg, across, plot);
    for (size_t i = 0; i < curves->count; i++) {
        chart_open_cells(writeup, svg, curves->items[i].cell);
        draw_curve(svg, &curves->items[i], i, across, up);
        chart_close_cells(writeup, svg);
    }
}

/* That of METRIC, as "GET." of GET.rps, if it has percentiles; else none, or that of the first that has. */
static const char *choose_prefix(struct arena *arena, const struct record *record, const char *metric)
{
    const char *chosen = NULL;
    for (size_t m = 0; m < record->metric_count; m++) {
        const char *name = record->metrics[m], *dot = strrchr(name, '.'), *rest = dot ? dot + 1 : name;
        for (size_t i = 0; i < COUNT_OF(reported); i++) {
            if (!text_equal(rest, reported[i].name))
                continue;
            const char *prefix = arena_copy(arena, name, (size_t)(rest - name));
            if (dot && text_starts(metric, prefix))
                return prefix;
            chosen = chosen && dot ? chosen : prefix;
        }
    }
    return chosen ? chosen : "";
}

static bool any_has_points(struct arena *arena, struct curves *curves)
{
    bool any = false;
    for (struct curve *curve = curves->items; curve < curves->items + curves->count; curve++) {
        trace(arena, curve);
        any |= curve->point_count > 0;
    }
    return any;
}

/* For a design that has no rung of the ladder, or whose rungs all failed. */
static void choose_measured(const struct writeup *writeup, const struct analysis *part, struct curves *curves)
{
    curves->count = 0;
    for (size_t i = 0; i < part->data->cell_count && curves->count < MAX_CURVES; i++)
        if (part->summaries[i].used)
            add_curve(writeup, curves, selection_named(writeup, part, part->data->cells[i].levels));
}

static bool refuse(const struct curves *curves, struct error *err)
{
    size_t trials = 0;
    for (size_t i = 0; i < curves->count; i++)
        trials += curves->items[i].trials;
    if (!trials)
        return error_input(err, "no trial of these cells worked; `perfexp export --table cells` lists those that did");
    return error_input(err, "these cells have neither latency histograms nor metrics such as %sp50_us or %sp99_us",
                       curves->prefix, curves->prefix);
}

bool chart_latency(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    struct curves curves = {
        .record = writeup->record,
        .prefix = choose_prefix(svg->arena, writeup->record, part->metric->name),
    };
    if (!choose_cells(writeup, part, &curves, err) || !read_curves(&curves, err))
        return false;
    bool drawable = any_has_points(svg->arena, &curves);
    if (!drawable && !writeup->cell_count) {
        choose_measured(writeup, part, &curves);
        if (!read_curves(&curves, err))
            return false;
        drawable = any_has_points(svg->arena, &curves);
    }
    if (!drawable)
        return refuse(&curves, err);
    struct axis across = axis_new(AXIS_CHANGE), up = axis_new(AXIS_MICROSECONDS);
    bool from_histograms = true;
    for (struct curve *curve = curves.items; curve < curves.items + curves.count; curve++) {
        for (size_t i = 0; i < curve->point_count; i++) {
            axis_cover(&across, curve->points[i].x);
            axis_cover(&up, curve->points[i].y);
        }
        from_histograms &= !curve->point_count || has_histogram(curve);
    }
    const char *title = *curves.prefix ? arena_printf(svg->arena, "Latency of %.*s by percentile",
                                                      (int)strlen(curves.prefix) - 1, curves.prefix)
                                       : "Latency by percentile";
    svg_heading(svg, writeup->cell_count ? title : writeup_title(writeup, part, title),
                from_histograms ? "all requests of each cell's trials together; lower is better"
                                : "the geometric mean of what each cell's trials reported; lower is better");
    draw(writeup, svg, &curves, &across, &up);
    return true;
}
