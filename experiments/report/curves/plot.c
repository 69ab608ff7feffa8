#include "experiments/report/curves/plot.h"

#include <math.h>

enum {
    AXIS_ROOM = 44,
    RIGHT_ROOM = 10,
    INSET = 8, /* keeps a point's shape off the ends of the x axis */
    LABEL_GAP = 8,
};

static const enum shape shapes[PLOT_MOST_LINES] = {SHAPE_DIAMOND, SHAPE_CIRCLE, SHAPE_SQUARE,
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

/* An interval may add as much again as the values span; the rest of it is an arrow. */
static void cover_axis(struct axis *axis, const struct plot *plot, bool upright)
{
    bool logarithmic = axis->kind == AXIS_MICROSECONDS;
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

static void draw_legend(struct svg *svg, const struct plot *plot)
{
    struct legend_item *items = NULL;
    size_t count = 0;
    bool marked = false;
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++) {
        bool band = line->form == PLOT_BAND;
        const char *look = band ? svg_classes(svg, "line thick", dashes[line->style]) : "solid";
        if (line->name)
            *ARENA_PUSH(svg->arena, items, count) =
                (struct legend_item){band ? SHAPE_DASH : shapes[line->style], classes_of(svg, line, look), line->name};
        for (size_t i = 0; i < line->count; i++)
            marked |= line->points[i].marked && is_known(&line->points[i]);
    }
    if (marked)
        *ARENA_PUSH(svg->arena, items, count) = (struct legend_item){SHAPE_CIRCLE, "hollow soft", plot->marked};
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
    bool leftwards = rule->on_y || at > box.x + box.width / 2;
    struct point from = {at, box.y + box.height}, to = {at, box.y}, label = {at + (leftwards ? -4 : 4), box.y + 7};
    if (rule->on_y) {
        from = (struct point){box.x, at};
        to = (struct point){box.x + box.width, at};
        label = (struct point){to.x, at - 8};
    }
    svg_line(svg, from, to, "bad dashed");
    svg_text(svg, label, leftwards ? "small bad end" : "small bad", rule->text);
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

static void draw_point(struct svg *svg, const struct plot *plot, const struct plot_line *line,
                       const struct plot_point *point)
{
    struct point at = place_of(plot, point);
    const char *whisker = classes_of(svg, line, line->form == PLOT_SCATTERED ? "faint" : "");
    if (point->tip)
        svg_open_tip(svg, point->tip);
    axis_draw_interval(svg, &plot->y, point->y, at.x, whisker);
    axis_draw_interval(svg, &plot->x, point->x, at.y, whisker);
    svg_shape(svg, at, shapes[line->style], classes_of(svg, line, point->marked ? "hollow" : "solid"));
    if (point->tip)
        svg_close_tip(svg);
}

struct labels {
    struct point *places;
    size_t count;
};

/* At the first corner of its point that no earlier label is near. */
static void draw_label(struct svg *svg, struct labels *labels, struct point at, const char *text)
{
    static const struct point corners[] = {{10, -9}, {-10, -9}, {10, 10}, {-10, 10}, {22, -9}, {-22, -9}};
    for (size_t corner = 0; corner < COUNT_OF(corners); corner++) {
        struct point place = {at.x + corners[corner].x, at.y + corners[corner].y};
        bool clear = true;
        for (size_t i = 0; i < labels->count; i++)
            clear &= fabs(labels->places[i].x - place.x) >= 12 || fabs(labels->places[i].y - place.y) >= 11;
        if (!clear)
            continue;
        *ARENA_PUSH(svg->arena, labels->places, labels->count) = place;
        svg_text(svg, place, "small bold middle", text);
        return;
    }
}

static void draw_lines(struct svg *svg, const struct plot *plot)
{
    struct labels labels = {0};
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++) {
        if (line->form == PLOT_BAND)
            draw_band(svg, plot, line);
        if (line->form != PLOT_SCATTERED)
            draw_path(svg, plot, line);
        for (size_t i = 0; i < line->count && (line->form <= PLOT_SCATTERED || line->count == 1); i++)
            if (is_known(&line->points[i]))
                draw_point(svg, plot, line, &line->points[i]);
    }
    for (const struct plot_line *line = plot->lines; line < plot->lines + plot->line_count; line++)
        for (size_t i = 0; i < line->count; i++)
            if (line->points[i].label && is_known(&line->points[i]))
                draw_label(svg, &labels, place_of(plot, &line->points[i]), line->points[i].label);
}

static void draw_caption(struct svg *svg, double x, const char *classes, const char *text)
{
    struct lines lines = lettering_wrap(svg->arena, text, LETTERING_NORMAL, svg->width - 2 * SVG_MARGIN - AXIS_ROOM, 3);
    svg_lines(svg, (struct point){x, svg->y + lines.height / 2}, classes, lines);
    svg->y += lines.height;
}

void plot_draw(struct svg *svg, struct plot plot)
{
    cover_axis(&plot.x, &plot, false);
    cover_axis(&plot.y, &plot, true);
    draw_legend(svg, &plot);
    draw_caption(svg, SVG_MARGIN, "small bold", plot.y_caption);
    struct box box = {SVG_MARGIN + AXIS_ROOM, svg->y + 8, svg->width - 2 * SVG_MARGIN - AXIS_ROOM - RIGHT_ROOM,
                      plot.height};
    axis_place(&plot.x, box.x + INSET, box.x + box.width - INSET);
    draw_ticks(svg, &plot, box);
    axis_draw_upright(svg, &plot.y, box);
    for (size_t i = 0; i < plot.rule_count; i++)
        draw_rule(svg, &plot, &plot.rules[i], box);
    draw_lines(svg, &plot);
    svg->y = box.y + box.height + 22;
    if (plot.x_caption)
        draw_caption(svg, box.x + box.width / 2, "small bold middle", plot.x_caption);
    svg->y += 6;
}

void plot_along_levels(struct arena *arena, struct plot *plot, const struct factor *factor, const uint16_t *rising)
{
    size_t count = plot->tick_count = factor->level_count;
    struct plot_mark *ticks = plot->ticks = ARENA_NEW(arena, struct plot_mark, count);
    for (size_t i = 0; i < count; i++) {
        ticks[i].text = factor->levels[rising[i]];
        ticks[i].at = numeric_value(ticks[i].text);
    }
    double least = ticks[0].at, most = ticks[count - 1].at;
    bool by_ratio = least > 0 && most >= 16 * least && ticks[(count - 1) / 2].at < least + (most - least) / 4;
    for (size_t i = 0; by_ratio && i < count; i++)
        ticks[i].at = 1 + log(ticks[i].at / least);
    plot->x = axis_new(AXIS_VALUE);
    plot->x_caption = by_ratio ? arena_printf(arena, "%s, on a logarithmic scale", factor->name) : factor->name;
    axis_cover(&plot->x, ticks[0].at);
    axis_cover(&plot->x, ticks[count - 1].at);
}
