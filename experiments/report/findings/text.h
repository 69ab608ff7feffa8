/* What `analyze`, `orderings` and `compare` print for people: sentences first, then tables cut to fit a screen. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_TEXT_H
#define EXPERIMENTS_REPORT_FINDINGS_TEXT_H

#include "experiments/analysis/comparison.h"
#include "experiments/report/findings/findings.h"
#include "experiments/report/writeup.h"

struct screen {
    struct arena *arena;
    FILE *out;
    struct table_style style;
    bool markdown; /* for a comment on a pull request */
};

void findings_print(const struct screen *screen, const struct analyses *analyses);
/* Fails, before it prints anything, if one of the write-up's orders is wrong. */
bool orderings_print(const struct screen *screen, const struct writeup *writeup, struct error *err);
void comparison_print(const struct screen *screen, const struct comparison *comparison);

#endif
