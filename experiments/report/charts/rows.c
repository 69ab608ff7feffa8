#include "experiments/report/charts/rows.h"

#include <math.h>

enum {
    GAP = 14,
    ROW_HEIGHT = 38,
    STRIP_HEIGHT = 26, /* of a row's plot, on a phone */
    NAME_LINES = 3,
};

static struct lines wrap_name(struct svg *svg, const struct row *row, double width)
{
    return lettering_wrap(svg->arena, row->name, row->strong ? LETTERING_BOLD : LETTERING_NORMAL, width, NAME_LINES);
}

static double figure_width(const struct row *row)
{
    return fmax(lettering_width(row->figure, LETTERING_BOLD), lettering_width(row->detail, LETTERING_SMALL));
}

static void draw_figure(struct svg *svg, const struct row *row, double y)
{
    double right = svg->width - SVG_MARGIN, offset = row->detail && *row->detail ? 7 : 0;
    svg_text(svg, (struct point){right, y - offset}, "bold end", row->figure);
    svg_text(svg, (struct point){right, y + offset}, "small soft end", row->detail);
}

static void draw_grid(struct svg *svg, const struct axis *axis, double top, double bottom)
{
    for (size_t i = 0; i < axis->tick_count; i++) {
        double x = axis_px(axis, axis->ticks[i]);
        svg_line(svg, (struct point){x, top}, (struct point){x, bottom}, axis_grid_classes(axis->ticks[i]));
    }
}

static void draw_band(struct svg *svg, size_t index, double height)
{
    if (index % 2 == 0)
        svg_box(svg, (struct box){SVG_MARGIN - 6, svg->y, svg->width - 2 * (SVG_MARGIN - 6), height}, "solid band");
}

static void draw_wide(struct svg *svg, struct row *rows, size_t count, struct axis *axis)
{
    double most_for_names = svg->width * 0.3, names = 0, figures = 0, top = svg->y;
    for (size_t i = 0; i < count; i++) {
        names = fmax(names, wrap_name(svg, &rows[i], most_for_names).width);
        figures = fmax(figures, figure_width(&rows[i]));
    }
    axis_place(axis, SVG_MARGIN + names + GAP, svg->width - SVG_MARGIN - fmin(figures, svg->width * 0.35) - GAP);
    for (size_t i = 0; i < count; i++) {
        struct lines name = wrap_name(svg, &rows[i], most_for_names);
        double height = fmax(ROW_HEIGHT, name.height + 8);
        rows[i].y = svg->y + height / 2;
        draw_band(svg, i, height);
        svg_lines(svg, (struct point){SVG_MARGIN, rows[i].y}, rows[i].strong ? "bold" : "", name);
        draw_figure(svg, &rows[i], rows[i].y);
        svg->y += height;
    }
    draw_grid(svg, axis, top, svg->y);
}

static void draw_narrow(struct svg *svg, struct row *rows, size_t count, struct axis *axis)
{
    axis_place(axis, SVG_MARGIN + 6, svg->width - SVG_MARGIN - 6);
    for (size_t i = 0; i < count; i++) {
        double room = svg->width - 2 * SVG_MARGIN - figure_width(&rows[i]) - GAP;
        struct lines name = wrap_name(svg, &rows[i], fmax(room, 80));
        double head = fmax(ROW_HEIGHT - 4, name.height + 6);
        draw_band(svg, i, head + STRIP_HEIGHT);
        svg_lines(svg, (struct point){SVG_MARGIN, svg->y + head / 2}, rows[i].strong ? "bold" : "", name);
        draw_figure(svg, &rows[i], svg->y + head / 2);
        svg->y += head;
        draw_grid(svg, axis, svg->y, svg->y + STRIP_HEIGHT);
        rows[i].y = svg->y + STRIP_HEIGHT / 2.0;
        svg->y += STRIP_HEIGHT;
    }
}

void rows_draw(struct svg *svg, struct row *rows, size_t count, struct axis *axis, const char *caption)
{
    (svg_is_narrow(svg) ? draw_narrow : draw_wide)(svg, rows, count, axis);
    for (size_t i = 0; i < axis->tick_count; i++)
        svg_text(svg, (struct point){axis_px(axis, axis->ticks[i]), svg->y + 11}, "small soft middle",
                 axis_label(svg->arena, axis, axis->ticks[i]));
    struct lines lines = lettering_wrap(svg->arena, caption, LETTERING_SMALL, axis->to_px - axis->from_px, 2);
    svg_lines(svg, (struct point){(axis->from_px + axis->to_px) / 2, svg->y + 21 + lines.height / 2},
              "small soft middle", lines);
    svg->y += 25 + lines.height;
}
