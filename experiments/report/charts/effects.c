/* Estimates with their intervals: each change's effect, and its gain when made first against last. */
#include <math.h>
#include <stdlib.h>

#include "experiments/report/charts/common.h"
#include "experiments/report/charts/rows.h"

static void draw_estimate(struct svg *svg, const struct axis *axis, struct interval gain, double y, enum shape shape,
                          bool solid, const char *tone)
{
    axis_draw_interval(svg, axis, gain, y, svg_classes(svg, tone, "thick"));
    svg_shape(svg, (struct point){axis_px(axis, gain.value), y}, shape,
              svg_classes(svg, tone, solid ? "solid" : "hollow"));
}

static int better_first(const void *left, const void *right, void *sign)
{
    const struct change *a = *(const struct change *const *)left, *b = *(const struct change *const *)right;
    /* fmax passes over NAN, which puts what is unknown last. */
    double a_gain = fmax(*(double *)sign * a->effect.est, -INFINITY);
    double b_gain = fmax(*(double *)sign * b->effect.est, -INFINITY);
    return a_gain != b_gain ? (a_gain < b_gain) - (a_gain > b_gain) : (a > b) - (a < b);
}

static void draw_margin(struct svg *svg, const struct analysis *part, const struct axis *axis, double y)
{
    double low = part->linear ? -part->margin : analysis_pct(part, -part->margin);
    double high = part->linear ? part->margin : analysis_pct(part, part->margin);
    double from = axis_px(axis, low), to = axis_px(axis, high);
    svg_box(svg, (struct box){from, y - 11, to - from, 22}, "solid plain tint");
}

bool chart_effects(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    if (!chart_needs_changes(part, err))
        return false;
    if (!part->complete)
        return error_input(err, "effects are not worked out for more than %d factors", ANALYSIS_MAX_FACTORS);
    size_t count = part->change_count;
    const struct change **changes = ARENA_NEW(svg->arena, const struct change *, count);
    for (size_t i = 0; i < count; i++)
        changes[i] = &part->changes[i];
    qsort_r(changes, count, sizeof *changes, better_first, &(double){part->sign});

    struct row *rows = ARENA_NEW(svg->arena, struct row, count);
    struct interval *gains = ARENA_NEW(svg->arena, struct interval, count);
    for (size_t i = 0; i < count; i++) {
        const struct number *effect = &changes[i]->effect;
        gains[i] = writeup_gain(part, effect);
        struct digits digits = writeup_digits(part, gains[i]);
        rows[i].name = changes[i]->name;
        rows[i].figure = chart_gain_text(svg, part, effect);
        rows[i].detail =
            arena_printf(svg->arena, "%s%s%s", digits.range, *digits.range ? ", " : "", verdict_name(effect->verdict));
    }
    struct axis axis = chart_gain_axis(part);
    axis_cover_intervals(&axis, gains, count);

    chart_heading(writeup, part, svg, "The effect of each change");
    rows_draw(svg, rows, count, &axis, chart_gain_caption(svg, part));
    for (size_t i = 0; i < count; i++) {
        const struct number *effect = &changes[i]->effect;
        const char *tone = chart_tone(part, effect);
        draw_margin(svg, part, &axis, rows[i].y);
        draw_estimate(svg, &axis, gains[i], rows[i].y, SHAPE_CIRCLE, effect->tier == TIER_MEASURED, tone);
    }
    if (part->data->factor_count > 1)
        svg_note(svg, "Each effect is averaged over all settings of the other factors.");
    if (isfinite(part->margin))
        svg_note(svg, arena_printf(svg->arena, "The grey strip is the margin of %.4g%%.",
                                   100 * part->data->settings.margin));
    return true;
}

static const char *describe_gap(const struct number *gap)
{
    switch (gap->verdict) {
    case VERDICT_SYNERGY:
        return "better when last";
    case VERDICT_OVERLAP:
        return "better when first";
    case VERDICT_INDEPENDENT:
        return "about the same";
    default:
        return "cannot tell if they differ";
    }
}

static void draw_credit(struct svg *svg, const struct analysis *part, const struct axis *axis,
                        const struct credit *credit, double y)
{
    struct interval first = writeup_gain(part, &credit->first), last = writeup_gain(part, &credit->last);
    const char *tone = chart_tone(part, &credit->gap);
    struct point from = {axis_px(axis, first.value), y - 6}, to = {axis_px(axis, last.value), y + 6};
    svg_line(svg, from, to, svg_classes(svg, tone, "dotted"));
    draw_estimate(svg, axis, first, from.y, SHAPE_CIRCLE, false, tone);
    draw_estimate(svg, axis, last, to.y, SHAPE_SQUARE, true, tone);
}

bool chart_first_last(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    static const struct legend_item legend[] = {
        {SHAPE_CIRCLE, "hollow", "made first"},
        {SHAPE_SQUARE, "solid", "made last"},
    };
    size_t count = part->data->factor_count;
    if (!chart_needs_changes(part, err))
        return false;
    if (count < 2)
        return error_input(err, "with one factor, first and last are the same");

    struct row *rows = ARENA_NEW(svg->arena, struct row, count);
    struct interval *gains = ARENA_NEW(svg->arena, struct interval, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const struct credit *credit = &part->credits[i];
        gains[2 * i] = writeup_gain(part, &credit->first);
        gains[2 * i + 1] = writeup_gain(part, &credit->last);
        rows[i].name = credit->target->name;
        rows[i].figure = arena_printf(svg->arena, "%s → %s", chart_gain_text(svg, part, &credit->first),
                                      chart_gain_text(svg, part, &credit->last));
        rows[i].detail =
            credit->before_first == credit->before_last ? "has only one place" : describe_gap(&credit->gap);
    }
    struct axis axis = chart_gain_axis(part);
    axis_cover_intervals(&axis, gains, 2 * count);

    chart_heading(writeup, part, svg, "What each change gives when made first, and when made last");
    svg_legend(svg, legend, COUNT_OF(legend));
    rows_draw(svg, rows, count, &axis, chart_gain_caption(svg, part));
    for (size_t i = 0; i < count; i++)
        draw_credit(svg, part, &axis, &part->credits[i], rows[i].y);
    return true;
}
