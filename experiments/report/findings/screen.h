/* Laying out text on a screen. Private to this folder. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_SCREEN_H
#define EXPERIMENTS_REPORT_FINDINGS_SCREEN_H

#include "experiments/report/findings/text.h"

/* A paragraph, wrapped. */
void screen_line(const struct screen *screen, const char *format, ...) PRINTF_LIKE(2);
/* The first lines: what was analysed, and how. */
void screen_heading(const struct screen *screen, const char *title, const char *basis);
/* The findings from kind FIRST to kind LAST, as lists under headings. */
void screen_findings(const struct screen *screen, struct findings findings, enum finding_kind first,
                     enum finding_kind last);
/* After an empty line. Groups of columns that do not fit beside each other go below, after the ungrouped ones again.
 * A table without groups that is too wide loses all intervals but its first. */
void screen_table(const struct screen *screen, struct table *table);
/* Adds a gain without its interval, for a table that would be too wide with it. */
void screen_brief_gain(struct table *table, const struct analysis *part, const struct number *gain);
void screen_verdict(struct table *table, const struct analysis *part, const struct number *number);

#endif
