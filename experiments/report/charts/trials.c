/* Every trial in the order in which it ran, and under it the same trials against their cells' means, where drift,
 * outliers and a second mode show. */
#include <math.h>

#include "base/timestamp.h"
#include "experiments/report/charts/common.h"

enum {
    AXIS_ROOM = 46,
    PANEL_HEIGHT = 140,
    MANY_TRIALS = 400,
    NARROWEST_ROUND = 16, /* in pixels, to be worth a band and a number */
};

static double row_x(const struct analysis *part, struct box plot, double row)
{
    return plot.x + plot.width * (row + 0.5) / (double)part->data->row_count;
}

/* The end of the stretch of rows that share the round of FIRST. */
static size_t round_end(const struct dataset *data, size_t first)
{
    size_t end = first + 1;
    while (end < data->row_count && data->rows[end].round == data->rows[first].round)
        end++;
    return end;
}

/* A file need not keep a round's rows together, and there may be hundreds of rounds. */
static bool shows_rounds(const struct analysis *part, struct box plot)
{
    size_t stretches = 0;
    for (size_t row = 0; row < part->data->row_count; row = round_end(part->data, row))
        stretches++;
    return stretches > 1 && stretches < part->data->row_count && plot.width / (double)stretches >= NARROWEST_ROUND;
}

static void draw_bands(struct svg *svg, const struct analysis *part, struct box plot)
{
    for (size_t first = 0, end, index = 0; first < part->data->row_count; first = end, index++) {
        end = round_end(part->data, first);
        double left = row_x(part, plot, (double)first - 0.5), right = row_x(part, plot, (double)end - 0.5);
        if (index % 2)
            svg_box(svg, (struct box){left, plot.y, right - left, plot.height}, "solid band");
    }
}

static void draw_round_means(struct svg *svg, const struct analysis *part, struct box plot, const struct axis *axis,
                             const double *values)
{
    for (size_t first = 0, end; first < part->data->row_count; first = end) {
        end = round_end(part->data, first);
        double sum = 0, count = 0;
        for (size_t row = first; row < end; row++) {
            sum += isfinite(values[row]) ? values[row] : 0;
            count += isfinite(values[row]) ? 1 : 0;
        }
        double y = axis_px(axis, sum / count);
        svg_line(svg, (struct point){row_x(part, plot, (double)first - 0.5), y},
                 (struct point){row_x(part, plot, (double)end - 0.5), y}, "thick");
    }
}

/* A pixel is drawn once, which bounds the file whatever the number of trials. A page also gets each dot's trial. */
static void draw_dots(const struct writeup *writeup, struct svg *svg, const struct analysis *part, struct box plot,
                      const struct axis *axis, const double *values)
{
    size_t count = part->data->row_count;
    struct buffer trials = {0};
    int columns_seen[PANEL_HEIGHT + 2] = {0};
    buffer_printf(&svg->body, "<path class=\"line series1 %s\" d=\"", count > MANY_TRIALS ? "specks" : "dots");
    for (size_t row = 0; row < count; row++) {
        if (!isfinite(values[row]))
            continue;
        int x = (int)lround(row_x(part, plot, (double)row)), y = (int)lround(axis_px(axis, values[row]) - plot.y);
        if (y < 0 || y > PANEL_HEIGHT || columns_seen[y] == x)
            continue;
        columns_seen[y] = x;
        buffer_printf(&svg->body, "M%d %.0fh.1", x, plot.y + y);
        buffer_printf(&trials, "%s%jd", trials.length ? " " : "", (intmax_t)part->data->rows[row].trial);
    }
    if (writeup->traceable)
        buffer_printf(&svg->body, "\" data-trials=\"%s", buffer_text(&trials));
    buffer_release(&trials);
    buffer_add_text(&svg->body, "\"/>\n");
}

static void draw_failures(const struct writeup *writeup, struct svg *svg, const struct analysis *part, struct box plot)
{
    double last_x = 0, y = svg->y + 6;
    svg_text(svg, (struct point){plot.x - 6, y}, "small bad end", "failed");
    for (size_t row = 0; row < part->data->row_count; row++) {
        double x = row_x(part, plot, (double)row);
        if (isfinite(part->metric->values[row]) || x < last_x + 2)
            continue;
        if (writeup->traceable)
            buffer_printf(&svg->body, "<g data-trial=\"%jd\">", (intmax_t)part->data->rows[row].trial);
        svg_shape(svg, (struct point){x, y}, SHAPE_CROSS, "line thick bad");
        chart_close_cells(writeup, svg);
        last_x = x;
    }
    svg->y += 16;
}

/* NAN for the only trial of a cell, which is its own mean. Returns NULL if all are. */
static const double *find_departures(struct arena *arena, const struct analysis *part)
{
    double *departures = ARENA_NEW(arena, double, part->data->row_count);
    bool any = false;
    for (size_t row = 0; row < part->data->row_count; row++) {
        const struct cell_summary *cell = &part->summaries[part->data->rows[row].cell];
        double value = part->metric->values[row], mean = cell->used && cell->trials > 1 ? cell->mean.value : NAN;
        departures[row] = part->linear ? value - mean : 100 * (value / mean - 1);
        any |= isfinite(departures[row]);
    }
    return any ? departures : NULL;
}

static struct box draw_panel(const struct writeup *writeup, struct svg *svg, const struct analysis *part,
                             const char *title, struct axis *axis, const double *values)
{
    svg_note(svg, title);
    struct box plot = {SVG_MARGIN + AXIS_ROOM, round(svg->y + 8), svg->width - 2 * SVG_MARGIN - AXIS_ROOM,
                       PANEL_HEIGHT};
    for (size_t row = 0; row < part->data->row_count; row++)
        axis_cover(axis, values[row]);
    if (shows_rounds(part, plot))
        draw_bands(svg, part, plot);
    axis_draw_upright(svg, axis, plot);
    draw_dots(writeup, svg, part, plot, axis, values);
    svg->y = plot.y + plot.height + 8;
    return plot;
}

static void draw_scale(struct svg *svg, const struct analysis *part, struct box plot)
{
    const struct dataset *data = part->data;
    bool rounds = shows_rounds(part, plot);
    double y = svg->y + 4;
    svg_text(svg, (struct point){plot.x - 6, y}, "small soft end", rounds ? "round" : data->stored ? "trial" : "row");
    for (size_t first = 0, end; rounds && first < data->row_count; first = end) {
        end = round_end(data, first);
        svg_text(svg, (struct point){row_x(part, plot, (double)(first + end - 1) / 2), y}, "small soft middle",
                 arena_printf(svg->arena, "%u", data->rows[first].round));
    }
    size_t last = data->row_count - 1, gaps = last < 4 ? last : 4;
    for (size_t i = 0; !rounds && i <= gaps; i++) {
        size_t row = gaps ? last * i / gaps : 0;
        const char *classes = row == last && data->row_count > MANY_TRIALS ? "small soft end" : "small soft middle";
        svg_text(svg, (struct point){row_x(part, plot, (double)row), y}, classes,
                 arena_printf(svg->arena, "%jd", (intmax_t)data->rows[row].trial));
    }
    svg->y += 14;
}

bool chart_trials(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    if (part->trials == 0)
        return error_input(err, "no trial gave a value for %s", part->metric->name);
    const struct record *record = writeup->record;
    const char *started = record->run ? timestamp_utc(svg->arena, record->started_s) : NULL;
    const char *ended = timestamp_utc(svg->arena, record->ended_s);
    svg_heading(svg, writeup_title(writeup, part, record->run ? "Trials over time" : "Trials, in the file's order"),
                started && ended ? arena_printf(svg->arena, "from %s to %s", started, ended) : NULL);

    struct axis values = axis_new(AXIS_VALUE), changes = chart_gain_axis(part);
    for (size_t row = 0; row < part->data->row_count; row++)
        axis_cover(&values, part->metric->values[row]);
    values = part->linear ? values : axis_for_values(values.least, values.most);
    const char *title =
        arena_printf(svg->arena, "%s%s", part->metric->name, values.kind == AXIS_LOG_VALUE ? ", on a log scale" : "");
    struct box plot = draw_panel(writeup, svg, part, title, &values, part->metric->values);
    if (part->failed)
        draw_failures(writeup, svg, part, plot);
    const double *departures = find_departures(svg->arena, part);
    if (departures) {
        bool rounds = shows_rounds(part, plot);
        plot = draw_panel(writeup, svg, part,
                          rounds ? "against its cell's mean; a line is a round's average" : "against its cell's mean",
                          &changes, departures);
        if (rounds)
            draw_round_means(svg, part, plot, &changes, departures);
    }
    draw_scale(svg, part, plot);
    return true;
}
