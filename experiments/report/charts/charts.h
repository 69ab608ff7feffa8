/* The charts of a write-up. Each draws one panel for PART. Where there is nothing to draw it draws nothing, and fails
 * with an ERROR_INPUT that says why. */
#ifndef EXPERIMENTS_REPORT_CHARTS_CHARTS_H
#define EXPERIMENTS_REPORT_CHARTS_CHARTS_H

#include "experiments/report/charts/svg.h"
#include "experiments/report/writeup.h"

typedef bool chart_drawer(const struct writeup *writeup, const struct analysis *part, struct svg *svg,
                          struct error *err);

chart_drawer chart_ladder, chart_first_last, chart_effects, chart_adds, chart_conditions, chart_pairs,
    chart_interaction, chart_latency, chart_trials;
/* The ladder of the recommended changes alone, where there are two or more. */
chart_drawer chart_recommended;
/* Every metric at PART's context. */
chart_drawer chart_metrics;

#endif
