/* Estimates with their intervals: each change's effect, its gain under each condition, and its gain when made first
 * against last. */
#include <math.h>
#include <stdlib.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/charts/common.h"
#include "experiments/report/charts/rows.h"
#include "experiments/report/when.h"

static void draw_estimate(struct svg *svg, const struct axis *axis, struct interval gain, double y, enum shape shape,
                          bool solid, const char *tone)
{
    axis_draw_interval(svg, axis, gain, y, svg_classes(svg, tone, "thick"));
    svg_shape(svg, (struct point){axis_px(axis, gain.value), y}, shape,
              svg_classes(svg, tone, solid ? "solid" : "hollow"));
}

static int better_first(const void *left, const void *right, void *sign)
{
    const struct change *a = left, *b = right;
    /* fmax passes over NAN, which puts what is unknown last. */
    double a_gain = fmax(*(double *)sign * a->effect.est, -INFINITY);
    double b_gain = fmax(*(double *)sign * b->effect.est, -INFINITY);
    if (a_gain != b_gain)
        return a_gain < b_gain ? 1 : -1;
    if (a->factor != b->factor)
        return a->factor > b->factor ? 1 : -1;
    return (a->level > b->level) - (a->level < b->level);
}

static void draw_margin(struct svg *svg, const struct analysis *part, const struct axis *axis, double y)
{
    double low = part->linear ? -part->margin : analysis_pct(part, -part->margin);
    double high = part->linear ? part->margin : analysis_pct(part, part->margin);
    double from = axis_px(axis, low), to = axis_px(axis, high);
    svg_box(svg, (struct box){from, y - 11, to - from, 22}, "solid plain tint");
}

static void note_margin(struct svg *svg, const struct analysis *part)
{
    if (isfinite(part->margin))
        svg_note(svg, arena_printf(svg->arena, "The grey strip is the margin of %.4g%%.",
                                   100 * part->data->settings.margin));
}

/* One row for the effect of each. */
static void draw_changes(const struct writeup *writeup, const struct analysis *part, struct svg *svg,
                         const struct change *changes, size_t count, const char *title)
{
    struct row *rows = ARENA_NEW(svg->arena, struct row, count);
    struct interval *gains = ARENA_NEW(svg->arena, struct interval, count);
    for (size_t i = 0; i < count; i++) {
        const struct number *effect = &changes[i].effect;
        gains[i] = writeup_gain(part, effect);
        struct digits digits = writeup_digits(part, gains[i]);
        const char *verdict = effect->verdict == VERDICT_NONE ? "" : verdict_name(effect->verdict);
        rows[i].name = changes[i].name;
        rows[i].figure = chart_gain_text(svg, part, effect);
        rows[i].detail =
            arena_printf(svg->arena, "%s%s%s", digits.range, *digits.range && *verdict ? ", " : "", verdict);
    }
    struct axis axis = chart_axis_for_gains(part, gains, count);
    chart_heading(writeup, part, svg, title);
    rows_draw(svg, rows, count, &axis, chart_gain_caption(svg, part));
    for (size_t i = 0; i < count; i++) {
        const struct number *effect = &changes[i].effect;
        draw_margin(svg, part, &axis, rows[i].y);
        chart_open_cells(writeup, svg, selection_of_change(writeup, part, &changes[i]));
        draw_estimate(svg, &axis, gains[i], rows[i].y, SHAPE_CIRCLE, effect->tier == TIER_MEASURED,
                      chart_tone(part, effect));
        chart_close_cells(writeup, svg);
    }
}

bool chart_effects(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    if (!chart_needs_changes(part, err))
        return false;
    size_t count;
    const size_t *shown = writeup_shown_changes(svg->arena, part, &count);
    struct change *changes = ARENA_NEW(svg->arena, struct change, count);
    bool any_commits = false, several = part->data->factor_count > 1;
    for (size_t i = 0; i < count; i++) {
        changes[i] = part->changes[shown[i]];
        any_commits |= analysis_sweeps_commits(part, changes[i].factor);
    }
    if (!any_commits)
        qsort_r(changes, count, sizeof *changes, better_first, &(double){part->sign});
    draw_changes(writeup, part, svg, changes, count,
                 several ? "The average effect of each change" : "The effect of each change");
    if (several)
        svg_note(svg, "Each effect is averaged over all settings of the other factors.");
    if (count < part->change_count)
        svg_note(svg, "Of a factor with many values, only the best is shown.");
    note_margin(svg, part);
    return true;
}

bool chart_adds(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    const struct recommendation *recommended = part->recommended;
    struct change *changes = NULL;
    size_t count = 0;
    for (size_t f = 0; recommended && recommended->adds && f < part->data->factor_count; f++) {
        if (!set_has(recommended->changed, f))
            continue;
        struct change *change = ARENA_PUSH(svg->arena, changes, count);
        *change = *analysis_change(part, f, recommended->cell.levels[f]);
        change->effect = recommended->adds[f];
        if (change->effect.tier == TIER_ASSUMED)
            return error_input(err, "these trials cannot tell what %s adds beside the others", change->name);
    }
    if (!count)
        return error_input(err, "no change is recommended");
    if (count == 1 && part->reference_is_baseline) /* the answer's interval allows for a level that was picked */
        changes->effect = recommended->cell.gain;
    qsort_r(changes, count, sizeof *changes, better_first, &(double){part->sign});
    draw_changes(writeup, part, svg, changes, count, "What each recommended change adds beside the others");
    note_margin(svg, part);
    return true;
}

/* With many leaves, the first two splits say the most. */
static void list_conditions(struct arena *arena, const struct condition *condition, size_t depth,
                            const struct condition ***list, size_t *count)
{
    if (!condition->sides[0] || depth == 0)
        *ARENA_PUSH(arena, *list, *count) = condition;
    for (size_t side = 0; condition->sides[0] && depth && side < 2; side++)
        list_conditions(arena, condition->sides[side], depth - 1, list, count);
}

bool chart_conditions(const struct writeup *writeup, const struct analysis *part, struct svg *svg, struct error *err)
{
    enum {
        MAX_LEAVES = 6
    };
    if (!chart_needs_changes(part, err))
        return false;
    bool any_depends = false;
    for (size_t i = 0; i < part->change_count; i++)
        any_depends |= part->changes[i].conditions.main != NULL;
    const struct condition **conditions = NULL;
    struct selection *cells = NULL;
    struct row *rows = NULL;
    struct interval *gains = NULL;
    size_t count = 0, row_count = 0, gain_count = 0, cell_count = 0;
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++) {
        if (!change->conditions.root || change->repeats_earlier || (any_depends && !change->conditions.main))
            continue;
        bool cut = change->conditions.leaf_count > MAX_LEAVES;
        list_conditions(svg->arena, change->conditions.root, cut ? 2 : SIZE_MAX, &conditions, &count);
        while (row_count < count) {
            const struct condition *condition = conditions[row_count];
            struct interval gain = writeup_gain(part, &condition->gain);
            *ARENA_PUSH(svg->arena, gains, gain_count) = gain;
            *ARENA_PUSH(svg->arena, cells, cell_count) = selection_of_change(writeup, part, change);
            *ARENA_PUSH(svg->arena, rows, row_count) = (struct row){
                .name = arena_printf(svg->arena, "%s, %s", change->name, when_text(svg->arena, part, condition)),
                .figure = chart_gain_text(svg, part, &condition->gain),
                .detail = arena_text(svg->arena, writeup_digits(part, gain).range),
            };
        }
    }
    if (!count)
        return error_input(err, "no two measured cells differ in one change alone, so there are no conditions");
    struct axis axis = chart_axis_for_gains(part, gains, count);
    chart_heading(writeup, part, svg, "When each change pays");
    rows_draw(svg, rows, count, &axis, chart_gain_caption(svg, part));
    for (size_t i = 0; i < count; i++) {
        draw_margin(svg, part, &axis, rows[i].y);
        chart_open_cells(writeup, svg, cells[i]);
        draw_estimate(svg, &axis, gains[i], rows[i].y, SHAPE_CIRCLE, true, chart_tone(part, &conditions[i]->gain));
        chart_close_cells(writeup, svg);
    }
    svg_note(svg, "Each gain is the average over the measured cells that differ in that change alone.");
    if (any_depends)
        svg_note(svg, "Changes that pay alike everywhere are left out.");
    note_margin(svg, part);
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

static void draw_credit(const struct writeup *writeup, struct svg *svg, const struct analysis *part,
                        const struct axis *axis, const struct credit *credit, double y)
{
    struct interval first = writeup_gain(part, &credit->first), last = writeup_gain(part, &credit->last);
    const char *tone = chart_tone(part, &credit->gap);
    struct point from = {axis_px(axis, first.value), y - 6}, to = {axis_px(axis, last.value), y + 6};
    svg_line(svg, from, to, svg_classes(svg, tone, "dotted"));
    uint64_t own = set_of(credit->target->factor);
    chart_open_cells(writeup, svg, selection_of_set(writeup, part, credit->before_first | own, NULL));
    draw_estimate(svg, axis, first, from.y, SHAPE_CIRCLE, false, tone);
    chart_close_cells(writeup, svg);
    chart_open_cells(writeup, svg, selection_of_set(writeup, part, credit->before_last | own, NULL));
    draw_estimate(svg, axis, last, to.y, SHAPE_SQUARE, true, tone);
    chart_close_cells(writeup, svg);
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
    struct axis axis = chart_axis_for_gains(part, gains, 2 * count);

    chart_heading(writeup, part, svg, "What each change gives when made first, and when made last");
    svg_legend(svg, legend, COUNT_OF(legend));
    rows_draw(svg, rows, count, &axis, chart_gain_caption(svg, part));
    for (size_t i = 0; i < count; i++)
        draw_credit(writeup, svg, part, &axis, &part->credits[i], rows[i].y);
    return true;
}
