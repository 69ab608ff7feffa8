/* What `why` prints: each cell's limit, and what moved between cells. Cells are those of the whole data set. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_WHY_H
#define EXPERIMENTS_REPORT_FINDINGS_WHY_H

#include <jansson.h>

#include "experiments/analysis/movement.h"
#include "experiments/report/findings/text.h"
#include "experiments/report/tables/tables.h"

struct why {
    const struct writeup *writeup;
    struct why_cell {
        size_t index;
        const char *limit, *evidence;
        size_t agreeing, trials; /* of its trials that were counted */
        struct interval mean;    /* of the first metric */
    } * cells;
    size_t cell_count;
    struct findings findings;

    /* Only of two cells or a change; else the titles are NULL. */
    const char *before_title, *after_title;
    struct movements moved;
    struct table functions; /* without columns unless there are profiles */
};

/* Of the write-up's cells, or else of those in which CHANGE is made or could be, or else of all. ALL is the write-up's
 * data set with every metric; it is read only for two cells or a change. */
bool why_find(const struct writeup *writeup, const char *change, const struct dataset *all, struct why *why,
              struct error *err);
void why_print(const struct screen *screen, struct why *why);
json_t *why_json(struct why *why);
table_builder tables_why;

#endif
