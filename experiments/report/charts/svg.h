/* A drawing that grows downwards: each part draws at `y` and moves it on. Looks come from the classes of chart.css. */
#ifndef EXPERIMENTS_REPORT_CHARTS_SVG_H
#define EXPERIMENTS_REPORT_CHARTS_SVG_H

#include "base/buffer.h"
#include "experiments/analysis/number.h"
#include "experiments/report/charts/lettering.h"

enum {
    SVG_WIDE = 760,
    SVG_NARROW = 360, /* for a phone */
    SVG_MARGIN = 14,
};

/* Start with {.arena = arena, .width = SVG_WIDE}. */
struct svg {
    struct arena *arena;
    double width; /* a chart that cannot fit may raise it, before it draws */
    double y;
    const char *title; /* the first heading, which also names the picture to a screen reader */
    /* For a flame graph: it fills any width, and has a style sheet and a script of its own. */
    bool interactive;
    bool tiers_seen[TIER_UNKNOWN + 1];
    struct buffer body;
};

struct point {
    double x, y;
};

struct box {
    double x, y, width, height;
};

enum shape {
    SHAPE_CIRCLE,
    SHAPE_SQUARE,
    SHAPE_DIAMOND,
    SHAPE_UP,
    SHAPE_DOWN,
    SHAPE_CROSS,
    SHAPE_DASH,
    SHAPE_TILE,
};

bool svg_is_narrow(const struct svg *svg);
/* Whether it has estimates, and every one is "?". */
bool svg_knows_nothing(const struct svg *svg);

/* What has a coordinate that is not finite is not drawn, so an unknown number needs no care. Text is centred on AT.y.
 */
void svg_text(struct svg *svg, struct point at, const char *classes, const char *text);
void svg_lines(struct svg *svg, struct point at, const char *classes, struct lines lines);
void svg_line(struct svg *svg, struct point from, struct point to, const char *classes);
void svg_polyline(struct svg *svg, const struct point *points, size_t count, const char *classes);
void svg_box(struct svg *svg, struct box box, const char *classes);
void svg_shape(struct svg *svg, struct point at, enum shape shape, const char *classes);
/* What is drawn between these two shows TIP under the pointer. */
void svg_open_tip(struct svg *svg, const char *tip);
void svg_close_tip(struct svg *svg);
/* Two lists of classes as one. */
const char *svg_classes(struct svg *svg, const char *some, const char *more);

void svg_heading(struct svg *svg, const char *title, const char *subtitle);
void svg_note(struct svg *svg, const char *text);

struct legend_item {
    enum shape shape;
    const char *classes, *text;
};
void svg_legend(struct svg *svg, const struct legend_item *items, size_t count);

/* Adds the <svg> element to OUT and releases the drawing. A STANDALONE one carries its own style sheet and script. */
void svg_finish(struct svg *svg, bool standalone, struct buffer *out);
/* Adds what a page must hold once for the drawings in it. */
void svg_add_styles(struct buffer *out, bool interactive);
void svg_add_script(struct buffer *out);

#endif
