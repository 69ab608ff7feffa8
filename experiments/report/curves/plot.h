/* Points with intervals on two axes, joined in lines. */
#ifndef EXPERIMENTS_REPORT_CURVES_PLOT_H
#define EXPERIMENTS_REPORT_CURVES_PLOT_H

#include "experiments/analysis/numeric.h"
#include "experiments/report/charts/common.h"

enum {
    PLOT_MAX_LINES = 6 /* that colours and shapes can tell apart */
};

struct plot_point {
    struct interval x, y;    /* it is left out unless both are known */
    bool marked;             /* drawn hollow */
    const char *label, *tip; /* or NULL */
    struct selection cells;  /* that a click leads to, unless it has no levels */
};

struct plot_line {
    const char *name; /* in the legend, or NULL */
    size_t style;     /* below PLOT_MAX_LINES; 0 is grey */
    enum {
        PLOT_JOINED,
        PLOT_SCATTERED,
        PLOT_BAND,  /* no shapes, and the intervals as one area */
        PLOT_FAINT, /* only a thin line */
    } form;
    struct plot_point *points;
    size_t count;
};

/* A tick of the x axis, or a dashed line across the plot, whose text is in the legend. */
struct plot_mark {
    double at;
    const char *text;
    bool on_y;
};

struct plot {
    struct axis x, y;                  /* they may cover something already, such as 0 */
    const char *x_caption, *y_caption; /* the former may be NULL */
    double height;
    struct plot_line *lines;
    size_t line_count;
    struct plot_mark *ticks, *rules; /* without ticks, the x axis has round ones */
    size_t tick_count, rule_count;
    const char *marked; /* what a hollow point means */
};

/* Makes the x axis that of a numeric factor. True for levels such as 1, 2, 4, 8, 16, which it spaces by ratios. */
bool plot_along_levels(struct arena *arena, struct plot *plot, const struct factor *factor, const uint16_t *rising);
/* As axis_for_values, for METRIC. A logarithmic one for microseconds shows units of time. */
struct axis plot_axis_for(const char *metric, double least, double most);
/* With its legend above it. A caption says so if its axis is logarithmic. */
void plot_draw(const struct writeup *writeup, struct svg *svg, struct plot plot);
/* How a line looks in a legend. */
struct legend_item plot_legend_item(struct svg *svg, const struct plot_line *line);

#endif
