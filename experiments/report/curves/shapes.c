/* The average effect of each value of a numeric factor. Unlike a curve, it needs no cells that differ in that alone. */
#include <math.h>

#include "experiments/report/charts/common.h"
#include "experiments/report/curves/curves.h"
#include "experiments/report/curves/plot.h"

static void draw_shape(const struct writeup *writeup, const struct analysis *part, size_t f, struct svg *svg)
{
    struct arena *arena = svg->arena;
    const struct factor *factor = &part->data->factors[f];
    const uint16_t *rising = part->level_orders[f].rising;
    struct plot_line line = {.style = 1, .form = analysis_has_many_numbers(part, f) ? PLOT_BAND : PLOT_JOINED};
    struct plot plot = {.y_caption = chart_gain_caption(svg, part), .height = 200, .lines = &line, .line_count = 1};
    plot_along_levels(arena, &plot, factor, rising);
    struct interval *gains = ARENA_NEW(arena, struct interval, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++) {
        gains[i] = rising[i] == factor->baseline ? (struct interval){0, 0, 0}
                                                 : writeup_gain(part, &analysis_change(part, f, rising[i])->effect);
        struct selection cells = selection_of_change(writeup, part, analysis_change(part, f, factor->baseline ? 0 : 1));
        selection_set(writeup, cells, factor, rising[i]);
        *ARENA_PUSH(arena, line.points, line.count) =
            (struct plot_point){{plot.ticks[i].at, NAN, NAN}, .y = gains[i], .cells = cells};
    }
    plot.y = chart_axis_for_gains(part, gains, factor->level_count);
    chart_heading(
        writeup, part, svg,
        arena_printf(arena, "The average effect of %s, against %s", factor->name, factor->levels[factor->baseline]));
    plot_draw(writeup, svg, plot);
}

bool chart_shapes(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    bool drawn = false, predicted = false;
    for (const struct factor_shape *shape = part->shapes; shape < part->shapes + part->shape_count; shape++) {
        if (shape->kind == SHAPE_UNCLEAR || shape->kind == SHAPE_FLAT)
            continue;
        draw_shape(writeup, part, shape->factor, svg);
        drawn = true;
        predicted |= shape->over[0].tier == TIER_PREDICTED || shape->over[1].tier == TIER_PREDICTED;
    }
    if (predicted)
        svg_note(svg, "The model predicts these in part; their intervals include what it does not know.");
    return drawn || error_input(err, "no factor whose levels are numbers has a peak, a plateau or a slope");
}
