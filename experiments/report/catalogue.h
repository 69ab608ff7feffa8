/* Everything that `export` can name. A new table or chart is one function, one row here, and its name among the flag's
 * choices. */
#ifndef EXPERIMENTS_REPORT_CATALOGUE_H
#define EXPERIMENTS_REPORT_CATALOGUE_H

#include "experiments/report/charts/charts.h"
#include "experiments/report/tables/tables.h"

/* The parts of a write-up's request that an item reads. */
enum {
    TAKES_ORDER = 1 << 0,
    TAKES_CELL = 1 << 1,
    TAKES_PAIR = 1 << 2,
    TAKES_ALL_METRICS = 1 << 3, /* unless the user named some */
    TAKES_PROFILES = 1 << 4,
    TAKES_ONLY_DATA = 1 << 5, /* of the analyses, which then need not be run */
    TAKES_AXES = 1 << 6,      /* --x and --by */
    TAKES_ALL_PARTS = 1 << 7, /* at once, so it has no panel for each */
};

/* It has one of `build` and `draw`. */
struct catalogue_item {
    const char *name;
    unsigned takes;
    table_builder *build;
    chart_drawer *draw;
};

/* Both end with {0}. */
extern const struct catalogue_item catalogue_tables[], catalogue_charts[];
/* NAME must be there. */
const struct catalogue_item *catalogue_find(const struct catalogue_item *items, const char *name);

/* Draws a panel for each context of each metric that was listed, or one if the chart is of particular cells. */
bool catalogue_draw(const struct writeup *writeup, const struct catalogue_item *chart, struct svg *svg,
                    struct error *err);

#endif
