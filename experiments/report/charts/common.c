#include "experiments/report/charts/common.h"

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

const char *chart_gain_caption(struct svg *svg, const struct analysis *part)
{
    return arena_printf(svg->arena, "change in %s", part->metric->name);
}

const char *chart_gain_text(struct svg *svg, const struct analysis *part, const struct number *gain)
{
    svg->tiers_seen[gain->tier] = true;
    return writeup_gain_text(svg->arena, part, gain);
}

const char *chart_tone(const struct analysis *part, const struct number *gain)
{
    enum table_tone tone = writeup_tone(part, gain);
    return tone == TABLE_GOOD ? "good" : tone == TABLE_BAD ? "bad" : "plain";
}

bool chart_needs_changes(const struct analysis *part, struct error *err)
{
    if (part->data->factor_count == 0)
        return error_input(err, "there are no factors, so there are no changes to draw");
    return part->trials > 0 || error_input(err, "no trial gave a value for %s", part->metric->name);
}
