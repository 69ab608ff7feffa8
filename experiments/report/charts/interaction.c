/* One pair: A's gain without B and with it, beside the line that would mean no interaction. */
#include <math.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/charts/common.h"

enum {
    PLOT_HEIGHT = 240,
    AXIS_ROOM = 46,
    LABEL_HEIGHT = 33,
};

struct label {
    const char *figure, *detail, *classes;
    double y;
};

/* Sorts the labels downwards, and pushes them apart about their middle. */
static void spread(struct label *labels, size_t count)
{
    for (size_t pass = 0; pass < 8 * count; pass++) {
        for (size_t i = 0; i + 1 < count; i++) {
            if (labels[i].y > labels[i + 1].y) {
                struct label upper = labels[i + 1];
                labels[i + 1] = labels[i];
                labels[i] = upper;
            }
            double overlap = fmax(LABEL_HEIGHT - (labels[i + 1].y - labels[i].y), 0);
            labels[i].y -= overlap / 2;
            labels[i + 1].y += overlap / 2;
        }
    }
}

static void draw_labels(struct svg *svg, struct label *labels, size_t count, struct box plot)
{
    spread(labels, count);
    double x = plot.x + plot.width + 8, top = labels[0].y, bottom = labels[count - 1].y;
    double shift = fmax(plot.y - top, 0) + fmin(plot.y + plot.height - 6 - bottom, 0); /* back beside the plot */
    for (size_t i = 0; i < count; i++) {
        labels[i].y += shift;
        svg_text(svg, (struct point){x, labels[i].y - 7}, svg_classes(svg, "bold", labels[i].classes),
                 labels[i].figure);
        svg_text(svg, (struct point){x, labels[i].y + 8}, "small soft", labels[i].detail);
    }
}

struct drawing {
    const struct writeup *writeup;
    const struct analysis *part;
    const struct pair *pair;
    bool averaged; /* over the other factors, which are else at their baselines */
    struct axis axis;
};

static void draw_point(struct svg *svg, const struct drawing *drawing, double x, struct interval gain, bool with_a,
                       bool with_b)
{
    const struct writeup *writeup = drawing->writeup;
    const struct change *a = drawing->pair->a, *b = drawing->pair->b;
    const struct factor *of_a = &drawing->part->data->factors[a->factor],
                        *of_b = &drawing->part->data->factors[b->factor];
    struct selection cells = drawing->averaged ? selection_of_change(writeup, drawing->part, a)
                                               : selection_of_set(writeup, drawing->part, 0, NULL);
    selection_set(writeup, cells, of_a, with_a ? a->level : of_a->baseline);
    selection_set(writeup, cells, of_b, with_b ? b->level : of_b->baseline);
    const char *colour = with_b ? "series1" : "series0";
    chart_open_cells(writeup, svg, cells);
    axis_draw_interval(svg, &drawing->axis, gain, x, colour);
    svg_shape(svg, (struct point){x, axis_px(&drawing->axis, gain.value)}, with_b ? SHAPE_SQUARE : SHAPE_CIRCLE,
              svg_classes(svg, "solid", colour));
    chart_close_cells(writeup, svg);
}

/* Every label has room of its own beside the lines: B's on their left, and the others on their right. Returns the box
 * that the lines lie in. */
static struct box draw_lines(struct svg *svg, struct drawing *drawing)
{
    enum {
        A,
        B,
        EXPECTED,
        OBSERVED
    };
    const struct analysis *part = drawing->part;
    const struct pair *pair = drawing->pair;
    const struct interval gains[] = {writeup_gain(part, &pair->a_alone), writeup_gain(part, &pair->b_alone),
                                     writeup_gain(part, &pair->expected), writeup_gain(part, &pair->observed)};
    const char *of_b = chart_gain_text(svg, part, &pair->b_alone);
    struct label labels[] = {
        {chart_gain_text(svg, part, &pair->observed), "together", "series1", gains[OBSERVED].value},
        {chart_gain_text(svg, part, &pair->expected), "if separate", "series1", gains[EXPECTED].value},
        {chart_gain_text(svg, part, &pair->a_alone), "just this", "soft", gains[A].value},
    };
    double label_room = lettering_width(labels[1].detail, LETTERING_SMALL),
           b_room = lettering_width(of_b, LETTERING_BOLD);
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        label_room = fmax(label_room, lettering_width(labels[i].figure, LETTERING_BOLD));
    struct box plot = {SVG_MARGIN + AXIS_ROOM, svg->y + 16, svg->width - 2 * SVG_MARGIN - AXIS_ROOM - label_room - 8,
                       PLOT_HEIGHT};
    double left = plot.x + b_room + 16, right = plot.x + plot.width - 8;
    drawing->axis = chart_axis_for_gains(part, gains, COUNT_OF(gains));
    axis_draw_upright(svg, &drawing->axis, plot);
    double ys[COUNT_OF(gains)], zero = axis_px(&drawing->axis, 0);
    for (size_t i = 0; i < COUNT_OF(gains); i++)
        ys[i] = axis_px(&drawing->axis, gains[i].value);

    svg_line(svg, (struct point){left, ys[B]}, (struct point){right, ys[EXPECTED]}, "series1 dashed");
    svg_line(svg, (struct point){left, zero}, (struct point){right, ys[A]}, "series0 thick");
    svg_line(svg, (struct point){left, ys[B]}, (struct point){right, ys[OBSERVED]}, "series1 thick");
    svg_shape(svg, (struct point){right, ys[EXPECTED]}, SHAPE_SQUARE, "hollow series1");
    draw_point(svg, drawing, left, (struct interval){0, NAN, NAN}, false, false);
    draw_point(svg, drawing, right, gains[A], true, false);
    draw_point(svg, drawing, left, gains[B], false, true);
    draw_point(svg, drawing, right, gains[OBSERVED], true, true);

    for (size_t i = 0; i < COUNT_OF(labels); i++)
        labels[i].y = axis_px(&drawing->axis, labels[i].y);
    draw_labels(svg, labels, COUNT_OF(labels), plot);
    svg_box(svg, (struct box){plot.x, ys[B] - 8, b_room + 10, 16}, "paper"); /* over the grid */
    svg_text(svg, (struct point){left - 9, ys[B]}, "bold end series1", of_b);
    return plot;
}

static void draw_sides(struct svg *svg, const struct pair *pair, struct box plot)
{
    struct lines without = lettering_wrap(svg->arena, arena_printf(svg->arena, "without %s", pair->a->name),
                                          LETTERING_NORMAL, plot.width / 2 - 8, 4);
    struct lines with = lettering_wrap(svg->arena, arena_printf(svg->arena, "with %s", pair->a->name), LETTERING_NORMAL,
                                       plot.width / 2 - 8, 4);
    double top = plot.y + plot.height + 12;
    svg_lines(svg, (struct point){plot.x, top + without.height / 2}, "", without);
    svg_lines(svg, (struct point){plot.x + plot.width, top + with.height / 2}, "end", with);
    svg->y = top + fmax(without.height, with.height) + 8;
}

static bool can_be_drawn(const struct pair *pair)
{
    return number_known(&pair->observed) && number_known(&pair->expected);
}

/* Constraints can leave a pair's gains unknown on average, though its four cells beside the baseline were run. */
static struct pair beside_baseline(const struct analysis *part, struct pair pair)
{
    uint64_t a = set_of(pair.a->factor), b = set_of(pair.b->factor);
    if (part->credits[pair.a->factor].target != pair.a || part->credits[pair.b->factor].target != pair.b ||
        pair.ruled_out)
        return pair;
    pair.a_alone = analysis_gain(part, 0, a);
    pair.b_alone = analysis_gain(part, 0, b);
    pair.observed = analysis_gain(part, 0, a | b);
    pair.expected = number_unknown();
    pair.expected.tier = pair.a_alone.tier > pair.b_alone.tier ? pair.a_alone.tier : pair.b_alone.tier;
    pair.expected.est = pair.a_alone.est + pair.b_alone.est;
    pair.expected.pct = analysis_pct(part, pair.expected.est);
    return pair;
}

bool chart_interaction(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    const struct pair *averaged;
    if (!chart_needs_changes(part, err) || !writeup_pair(writeup, part, &averaged, err))
        return false;
    const struct pair drawn = can_be_drawn(averaged) ? *averaged : beside_baseline(part, *averaged), *pair = &drawn;
    const char *a = pair->a->name, *b = pair->b->name;
    if (!number_known(&pair->interaction) || !can_be_drawn(pair))
        return error_input(err, "these trials cannot tell whether %s and %s interact", a, b);

    const struct legend_item legend[] = {
        {SHAPE_SQUARE, "solid series1", arena_printf(svg->arena, "with %s", b)},
        {SHAPE_CIRCLE, "solid series0", arena_printf(svg->arena, "without %s", b)},
        {SHAPE_DASH, "line series1 dashed", "if they did not interact"},
    };
    chart_heading(writeup, part, svg,
                  arena_printf(svg->arena, "%s with %s%s", a, b,
                               part->data->factor_count > 2 && can_be_drawn(averaged) ? ", on average" : ""));
    svg_legend(svg, legend, COUNT_OF(legend));
    draw_sides(svg, pair, draw_lines(svg, &(struct drawing){writeup, part, pair, .averaged = can_be_drawn(averaged)}));
    const char *others = part->data->factor_count == 2 ? ""
                         : can_be_drawn(averaged)      ? ", averaged over the other factors"
                                                       : ", with the other factors at their baselines";
    svg_note(svg, arena_printf(svg->arena, "Gains over having neither%s. The interaction: %s, %s.", others,
                               writeup_gain_full(svg->arena, part, &pair->interaction),
                               verdict_name(pair->interaction.verdict)));
    return true;
}
