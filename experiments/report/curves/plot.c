#include "experiments/report/curves/plot.h"

#include <math.h>

#include "base/text.h"

enum {
    AXIS_ROOM = 44,
    RIGHT_ROOM = 10,
    INSET = 8, /* keeps a point's shape off the ends of the x axis */
    LABEL_GAP = 8,
    LABEL_RINGS = 8, /* of places around a point, where its label is tried */
};

static const enum shape shapes[PLOT_MAX_LINES] = {SHAPE_DIAMOND, SHAPE_CIRCLE, SHAPE_SQUARE,
                                                  SHAPE_UP,      SHAPE_DOWN,   SHAPE_DIAMOND};
static const char *const dashes[] = {"", "", "dashed", "dotted", "dashed", "dotted"};

static const char *classes_of(struct svg *svg, const struct plot_line *line, const char *more)
{
    return arena_printf(svg->arena, "series%zu %s", line->style, more);
}

static bool is_known(const struct plot_point *point)
{
    return isfinite(point->x.value) && isfinite(point->y.value);
}

static struct point place_of(const struct plot *plot, const struct plot_point *point)
{
    return (struct point){axis_px(&plot->x, point->x.value), axis_px(&plot->y, point->y.value)};
}

struct axis plot_axis_for(const char *metric, double least, double most)
{
    struct axis axis = axis_for_values(least, most);
    return axis_is_logarithmic(&axis) && text_ends(metric, "_us") ? axis_new(AXIS_MICROSECONDS) : axis;
}

/* An interval may add as much again as the values span; the rest of it is an arrow. */
static void cover_axis(struct axis *axis, const struct plot *plot, bool upright)
{
    bool logarithmic = axis_is_logarithmic(axis);
    double floor = NAN, ceiling = NAN;
    for (int pass = 0; pass < 2; pass++) {
        for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++) {
            for (size_t i = 0; i < line->count; i++) {
                struct interval along = upright ? line->points[i].y : line->points[i].x;
                if (!is_known(&line->points[i]))
                    continue;
                axis_cover(axis, along.value);
                if (pass && isfinite(along.low)) {
                    axis_cover(axis, fmax(along.low, floor));
                    axis_cover(axis, fmin(along.high, ceiling));
                }
            }
        }
        double reach = axis->least == 0 ? axis->most / 4 : fmax(axis->most - axis->least, fabs(axis->most) / 20) / 2;
        floor = logarithmic ? axis->least / 2 : fmax(axis->least - reach, axis->least >= 0 ? 0 : -INFINITY);
        ceiling = logarithmic ? axis->most * 2 : axis->most + reach;
    }
    for (size_t i = 0; i < plot->rule_count; i++)
        if (plot->rules[i].on_y == upright)
            axis_cover(axis, plot->rules[i].at);
}

struct legend_item plot_legend_item(struct svg *svg, const struct plot_line *line)
{
    bool band = line->form == PLOT_BAND;
    const char *look = band ? svg_classes(svg, "line thick", dashes[line->style]) : "solid";
    return (struct legend_item){band ? SHAPE_DASH : shapes[line->style], classes_of(svg, line, look), line->name};
}

static void draw_legend(struct svg *svg, const struct plot *plot)
{
    struct legend_item *items = NULL;
    size_t count = 0;
    bool marked = false;
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++) {
        if (line->name)
            *ARENA_PUSH(svg->arena, items, count) = plot_legend_item(svg, line);
        for (size_t i = 0; i < line->count; i++)
            marked |= line->points[i].marked && is_known(&line->points[i]);
    }
    if (marked)
        *ARENA_PUSH(svg->arena, items, count) = (struct legend_item){SHAPE_CIRCLE, "hollow soft", plot->marked};
    for (const struct plot_mark *rule = plot->rules; rule < plot->rules + plot->rule_count; rule++)
        *ARENA_PUSH(svg->arena, items, count) = (struct legend_item){SHAPE_DASH, "line bad dashed", rule->text};
    if (count)
        svg_legend(svg, items, count);
}

/* A label that would touch the one before it is left out. */
static void draw_ticks(struct svg *svg, struct plot *plot, struct box box)
{
    bool round = !plot->tick_count;
    for (size_t i = 0; round && i < plot->x.tick_count; i++)
        *ARENA_PUSH(svg->arena, plot->ticks, plot->tick_count) =
            (struct plot_mark){.at = plot->x.ticks[i], .text = axis_label(svg->arena, &plot->x, plot->x.ticks[i])};
    double free_from = 0, bottom = box.y + box.height;
    for (const struct plot_mark *tick = plot->ticks; tick < plot->ticks + plot->tick_count; tick++) {
        double x = axis_px(&plot->x, tick->at), half = lettering_width(tick->text, LETTERING_SMALL) / 2;
        double middle = fmin(x, svg->width - 2 - half);
        if (middle - half < free_from)
            continue;
        free_from = middle + half + LABEL_GAP;
        svg_line(svg, (struct point){x, box.y}, (struct point){x, bottom}, "grid");
        svg_text(svg, (struct point){middle, bottom + 12}, "small soft middle", tick->text);
    }
}

static void draw_rule(struct svg *svg, const struct plot *plot, const struct plot_mark *rule, struct box box)
{
    double at = axis_px(rule->on_y ? &plot->y : &plot->x, rule->at);
    if (rule->on_y)
        svg_line(svg, (struct point){box.x, at}, (struct point){box.x + box.width, at}, "bad dashed");
    else
        svg_line(svg, (struct point){at, box.y + box.height}, (struct point){at, box.y}, "bad dashed");
}

static void draw_band(struct svg *svg, const struct plot *plot, const struct plot_line *line)
{
    size_t count = 0;
    for (size_t i = 0; i < 2 * line->count; i++) {
        bool back = i >= line->count;
        const struct plot_point *point = &line->points[back ? 2 * line->count - 1 - i : i];
        if (!is_known(point) || !isfinite(point->y.low))
            continue;
        if (!count)
            buffer_printf(&svg->body, "<path class=\"%s\" d=\"", classes_of(svg, line, "solid tint"));
        buffer_printf(&svg->body, "%c%.1f %.1f", count++ ? 'L' : 'M', axis_px(&plot->x, point->x.value),
                      axis_px(&plot->y, back ? point->y.low : point->y.high));
    }
    if (count)
        buffer_add_text(&svg->body, "z\"/>\n");
}

static void draw_path(struct svg *svg, const struct plot *plot, const struct plot_line *line)
{
    struct point *path = ARENA_NEW(svg->arena, struct point, line->count);
    size_t count = 0;
    for (size_t i = 0; i < line->count; i++)
        if (is_known(&line->points[i]))
            path[count++] = place_of(plot, &line->points[i]);
    const char *look = line->form == PLOT_FAINT  ? "faint"
                       : line->form == PLOT_BAND ? svg_classes(svg, "thick", dashes[line->style])
                                                 : "thick";
    if (count > 1)
        svg_polyline(svg, path, count, classes_of(svg, line, look));
}

static void draw_point(const struct writeup *writeup, struct svg *svg, const struct plot *plot,
                       const struct plot_line *line, const struct plot_point *point)
{
    struct point at = place_of(plot, point);
    const char *whisker = classes_of(svg, line, "faint");
    if (point->tip)
        svg_open_tip(svg, point->tip);
    axis_draw_interval(svg, &plot->y, point->y, at.x, whisker);
    axis_draw_interval(svg, &plot->x, point->x, at.y, whisker);
    if (point->cells.levels)
        chart_open_cells(writeup, svg, point->cells);
    svg_shape(svg, at, shapes[line->style], classes_of(svg, line, point->marked ? "hollow" : "solid"));
    if (point->cells.levels)
        chart_close_cells(writeup, svg);
    if (point->tip)
        svg_close_tip(svg);
}

/* What a label must keep clear of: the points, and then earlier labels. */
struct taken {
    struct box *boxes;
    size_t count, point_count;
};

static struct box box_around(struct point at, double width, double height)
{
    return (struct box){at.x - width / 2, at.y - height / 2, width, height};
}

static bool boxes_meet(struct box a, struct box b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/* Whether a reader would take a label at PLACE for that of another point than AT. */
static bool is_nearer_another(const struct taken *taken, struct point at, struct point place)
{
    for (const struct box *box = taken->boxes; box < taken->boxes + taken->point_count; box++)
        if (hypot(box->x + box->width / 2 - place.x, box->y + box->height / 2 - place.y) + 1 <
            hypot(at.x - place.x, at.y - place.y))
            return true;
    return false;
}

/* At the nearest free place around its point. One that stands off has a line to it. */
static void draw_label(struct svg *svg, struct box frame, struct taken *taken, struct point at, const char *text)
{
    static const struct point ways[] = {{1, -1}, {-1, -1}, {1, 1}, {-1, 1}, {1.2, 0}, {-1.2, 0}, {0, -1.2}, {0, 1.2}};
    double width = lettering_width(text, LETTERING_SMALL) + 3;
    for (size_t i = 0; i < LABEL_RINGS * COUNT_OF(ways); i++) {
        size_t ring = i / COUNT_OF(ways);
        struct point way = ways[i % COUNT_OF(ways)];
        double reach = 5 + 12 * (double)ring;
        struct point place = {at.x + way.x * (reach + width / 2), at.y + way.y * (reach + 5)};
        struct box box = box_around(place, width, 12);
        bool clear = box.x >= frame.x && box.x + width <= svg->width && box.y >= frame.y - 8 &&
                     box.y + box.height <= frame.y + frame.height + 4;
        for (size_t j = 0; j < taken->count; j++)
            clear &= !boxes_meet(box, taken->boxes[j]);
        if (!clear || (!ring && is_nearer_another(taken, at, place)))
            continue;
        *ARENA_PUSH(svg->arena, taken->boxes, taken->count) = box;
        if (ring)
            svg_line(svg, at, place, "soft dotted");
        svg_text(svg, place, "small bold middle halo", text);
        return;
    }
}

static void draw_labels(struct svg *svg, const struct plot *plot, struct box frame)
{
    struct taken taken = {0};
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++)
        for (size_t i = 0; i < line->count && line->form <= PLOT_SCATTERED; i++)
            *ARENA_PUSH(svg->arena, taken.boxes, taken.count) = box_around(place_of(plot, &line->points[i]), 9, 9);
    taken.point_count = taken.count;
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++)
        for (size_t i = 0; i < line->count; i++)
            if (line->points[i].label && is_known(&line->points[i]))
                draw_label(svg, frame, &taken, place_of(plot, &line->points[i]), line->points[i].label);
}

static void draw_lines(const struct writeup *writeup, struct svg *svg, const struct plot *plot)
{
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++) {
        if (line->form == PLOT_BAND)
            draw_band(svg, plot, line);
        if (line->form != PLOT_SCATTERED)
            draw_path(svg, plot, line);
        for (size_t i = 0; i < line->count && (line->form <= PLOT_SCATTERED || line->count == 1); i++)
            if (is_known(&line->points[i]))
                draw_point(writeup, svg, plot, line, &line->points[i]);
    }
}

static void draw_caption(struct svg *svg, const struct axis *axis, double x, const char *classes, const char *text)
{
    if (axis_is_logarithmic(axis))
        text = arena_printf(svg->arena, "%s, on a log scale", text);
    struct lines lines = lettering_wrap(svg->arena, text, LETTERING_NORMAL, svg->width - 2 * SVG_MARGIN - AXIS_ROOM, 3);
    svg_lines(svg, (struct point){x, svg->y + lines.height / 2}, classes, lines);
    svg->y += lines.height;
}

void plot_draw(const struct writeup *writeup, struct svg *svg, struct plot plot)
{
    cover_axis(&plot.x, &plot, false);
    cover_axis(&plot.y, &plot, true);
    draw_legend(svg, &plot);
    draw_caption(svg, &plot.y, SVG_MARGIN, "small bold", plot.y_caption);
    struct box box = {SVG_MARGIN + AXIS_ROOM, svg->y + 8, svg->width - 2 * SVG_MARGIN - AXIS_ROOM - RIGHT_ROOM,
                      plot.height};
    axis_place(&plot.x, box.x + INSET, box.x + box.width - INSET);
    draw_ticks(svg, &plot, box);
    axis_draw_upright(svg, &plot.y, box);
    for (size_t i = 0; i < plot.rule_count; i++)
        draw_rule(svg, &plot, &plot.rules[i], box);
    draw_lines(writeup, svg, &plot);
    draw_labels(svg, &plot, box);
    svg->y = box.y + box.height + 22;
    if (plot.x_caption)
        draw_caption(svg, &plot.x, box.x + box.width / 2, "small bold middle", plot.x_caption);
    svg->y += 6;
}

bool plot_along_levels(struct arena *arena, struct plot *plot, const struct factor *factor, const uint16_t *rising)
{
    size_t count = plot->tick_count = factor->level_count;
    struct plot_mark *ticks = plot->ticks = ARENA_NEW(arena, struct plot_mark, count);
    for (size_t i = 0; i < count; i++) {
        ticks[i].text = factor->levels[rising[i]];
        ticks[i].at = numeric_value(factor, rising[i]);
    }
    double least = ticks[0].at, most = ticks[count - 1].at;
    bool by_ratio = least > 0 && most >= 16 * least && ticks[(count - 1) / 2].at < least + (most - least) / 4;
    for (size_t i = 0; by_ratio && i < count; i++)
        ticks[i].at = 1 + log(ticks[i].at / least);
    plot->x = axis_new(AXIS_VALUE);
    plot->x_caption = by_ratio ? arena_printf(arena, "%s, on a log scale", factor->name) : factor->name;
    axis_cover(&plot->x, ticks[0].at);
    axis_cover(&plot->x, ticks[count - 1].at);
    return by_ratio;
}
