#include "experiments/report/charts/common.h"

#include <math.h>

void chart_heading(const struct writeup *writeup, const struct analysis *part, struct svg *svg, const char *title)
{
    svg_heading(svg, writeup_title(writeup, part, title),
                arena_printf(svg->arena, "%s, %s; %s", part->metric->name, writeup_direction(part),
                             writeup_sample(svg->arena, part)));
}

struct axis chart_gain_axis(const struct analysis *part)
{
    return axis_new(part->linear ? AXIS_CHANGE : AXIS_PERCENT);
}

/* Beside +13,000%, a gain of -98% would look like none. */
struct axis chart_axis_for_gains(const struct analysis *part, const struct interval *gains, size_t count)
{
    double least = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, gains[i].value);
        most = fmax(most, gains[i].value);
    }
    struct axis axis =
        !part->linear && 100 + most > AXIS_WIDEST_LINEAR * (100 + least) ? axis_new(AXIS_TIMES) : chart_gain_axis(part);
    axis_cover_intervals(&axis, gains, count);
    return axis;
}

const char *chart_gain_caption(struct svg *svg, const struct analysis *part)
{
    return arena_printf(svg->arena, "change in %s", part->metric->name);
}

const char *chart_gain_text(struct svg *svg, const struct analysis *part, const struct number *gain)
{
    svg->tiers_seen[number_known(gain) ? gain->tier : TIER_UNKNOWN] = true;
    return writeup_gain_text(svg->arena, part, gain);
}

const char *chart_tone(const struct analysis *part, const struct number *gain)
{
    enum table_tone tone = writeup_tone(part, gain);
    return tone == TABLE_GOOD ? "good" : tone == TABLE_BAD ? "bad" : "plain";
}

void chart_open_cells(const struct writeup *writeup, struct svg *svg, struct selection cells)
{
    if (writeup->traceable)
        buffer_printf(&svg->body, "<g data-cells=\"%s\">", selection_pattern(writeup, cells));
}

void chart_close_cells(const struct writeup *writeup, struct svg *svg)
{
    if (writeup->traceable)
        buffer_add_text(&svg->body, "</g>\n");
}

bool chart_needs_changes(const struct analysis *part, struct error *err)
{
    if (part->data->factor_count == 0)
        return error_input(err, "there are no factors, so there are no changes to draw");
    return part->trials > 0 || error_input(err, "no trial gave a value for %s", part->metric->name);
}
