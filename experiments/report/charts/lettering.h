/* How much room text takes in a chart. SVG cannot wrap, and the reader's font is unknown, so widths are those of
 * Helvetica, rounded up. */
#ifndef EXPERIMENTS_REPORT_CHARTS_LETTERING_H
#define EXPERIMENTS_REPORT_CHARTS_LETTERING_H

#include "base/arena.h"

/* Sizes in pixels, as in chart.css. Bold text takes the room of a larger size. */
enum {
    LETTERING_SMALL = 11,
    LETTERING_NORMAL = 13,
    LETTERING_BOLD = 14,
    LETTERING_HEADING = 16,
};

struct lines {
    const char **texts;
    size_t count;
    double width, height;
    bool split_word;   /* a word was too long for a line */
    const char *whole; /* the text, if the lines hold only its start; else NULL */
};

/* NULL is the empty text. */
double lettering_width(const char *text, double size);
/* Breaks after spaces and punctuation. What does not fit in MOST lines gives way to an ellipsis. */
struct lines lettering_wrap(struct arena *arena, const char *text, double size, double width, size_t most);

#endif
