/* From numbers to pixels, with round ticks. Cover the numbers, then place the axis. */
#ifndef EXPERIMENTS_REPORT_CHARTS_AXIS_H
#define EXPERIMENTS_REPORT_CHARTS_AXIS_H

#include "experiments/report/charts/svg.h"
#include "experiments/report/digits.h"

enum axis_kind {
    AXIS_VALUE,        /* 200k */
    AXIS_LOG_VALUE,    /* likewise, on a logarithmic scale */
    AXIS_CHANGE,       /* +200k */
    AXIS_PERCENT,      /* +20% */
    AXIS_TIMES,        /* percentages as ratios, on a logarithmic scale: ×10 */
    AXIS_MICROSECONDS, /* 2 ms, on a logarithmic scale */
};

enum {
    AXIS_MAX_TICKS = 24,
    AXIS_WIDEST_LINEAR = 8, /* times, from the least value to the greatest */
};

struct axis {
    enum axis_kind kind;
    double least, most;
    double from_px, to_px; /* where `least` and `most` are */
    double ticks[AXIS_MAX_TICKS];
    size_t tick_count;
};

/* One that covers nothing yet, but for 0 if it shows changes. */
struct axis axis_new(enum axis_kind kind);
/* For values from LEAST to MOST: logarithmic if the smallest would be lost on a linear one. */
struct axis axis_for_values(double least, double most);
bool axis_is_logarithmic(const struct axis *axis);
/* Passes over what is not finite. */
void axis_cover(struct axis *axis, double value);
/* Covers the values, and as much of their intervals as leaves the values readable. */
void axis_cover_intervals(struct axis *axis, const struct interval *intervals, size_t count);
void axis_place(struct axis *axis, double from_px, double to_px);

/* Values beyond the ends are held there. NAN gives NAN. */
double axis_px(const struct axis *axis, double value);
const char *axis_label(struct arena *arena, const struct axis *axis, double tick);
/* The classes of a tick's grid line; zero stands out. */
const char *axis_grid_classes(double tick);

/* An interval along the axis, at the other coordinate ACROSS; an end that runs off the axis is an arrow. */
void axis_draw_interval(struct svg *svg, const struct axis *axis, struct interval interval, double across,
                        const char *classes);
/* Places AXIS upwards over the height of PLOT, and draws its grid there, with labels to the left. */
void axis_draw_upright(struct svg *svg, struct axis *axis, struct box plot);

#endif
