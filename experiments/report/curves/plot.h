/* Points with intervals on two axes, joined in lines. */
#ifndef EXPERIMENTS_REPORT_CURVES_PLOT_H
#define EXPERIMENTS_REPORT_CURVES_PLOT_H

#include "experiments/analysis/numeric.h"
#include "experiments/report/charts/axis.h"

enum {
    PLOT_MOST_LINES = 6 /* that colours and shapes can tell apart */
};

struct plot_point {
    struct interval x, y;    /* it is left out unless both are known */
    bool marked;             /* drawn hollow */
    const char *label, *tip; /* or NULL */
};

struct plot_line {
    const char *name; /* in the legend, or NULL */
    size_t style;     /* below PLOT_MOST_LINES; 0 is grey */
    enum {
        PLOT_JOINED,
        PLOT_SCATTERED,
        PLOT_BAND,  /* no shapes, and the intervals as one area */
        PLOT_FAINT, /* only a thin line */
    } form;
    struct plot_point *points;
    size_t count;
};

/* A tick of the x axis, or a dashed line across the plot. */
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

/* Makes the x axis that of a numeric factor. Levels such as 1, 2, 4, 8, 16 are spaced by their ratios. */
void plot_along_levels(struct arena *arena, struct plot *plot, const struct factor *factor, const uint16_t *rising);
/* With its legend above it. */
void plot_draw(struct svg *svg, struct plot plot);

#endif
