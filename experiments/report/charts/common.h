/* What charts of an analysis share. */
#ifndef EXPERIMENTS_REPORT_CHARTS_COMMON_H
#define EXPERIMENTS_REPORT_CHARTS_COMMON_H

#include "experiments/report/charts/axis.h"
#include "experiments/report/charts/charts.h"
#include "experiments/report/selection.h"

/* TITLE, with the context, over a line that gives the metric, its direction and the sample. */
void chart_heading(const struct writeup *writeup, const struct analysis *part, struct svg *svg, const char *title);
struct axis chart_gain_axis(const struct analysis *part);
/* One that covers GAINS, in ratios if they lie far apart. */
struct axis chart_axis_for_gains(const struct analysis *part, const struct interval *gains, size_t count);
/* "change in rps" */
const char *chart_gain_caption(struct svg *svg, const struct analysis *part);
/* writeup_gain_text, and sees to its footnote. */
const char *chart_gain_text(struct svg *svg, const struct analysis *part, const struct number *gain);
/* The class of chart.css for writeup_tone. */
const char *chart_tone(const struct analysis *part, const struct number *gain);
/* In a page, the marks that are drawn between these two lead to those cells. */
void chart_open_cells(const struct writeup *writeup, struct svg *svg, struct selection cells);
void chart_close_cells(const struct writeup *writeup, struct svg *svg);
/* Fails unless there are factors and a valid trial. */
bool chart_needs_changes(const struct analysis *part, struct error *err);

#endif
