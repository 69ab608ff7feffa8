/* Laying out text on a screen. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_SCREEN_H
#define EXPERIMENTS_REPORT_FINDINGS_SCREEN_H

#include "experiments/report/findings/text.h"

/* A paragraph, wrapped. */
void screen_line(const struct screen *screen, const char *format, ...) PRINTF_LIKE(2);
/* One item of a list. */
void screen_item(const struct screen *screen, const char *text);
/* The few lines above the tables: the most prominent of FINDINGS, in their order. Returns the others. */
struct findings screen_lead(const struct screen *screen, struct findings findings);
/* Lists under headings, each after an empty line. */
void screen_findings(const struct screen *screen, struct findings findings);
/* The last lines: what was analysed, and how. */
void screen_footer(const struct screen *screen, const char *title, const char *basis);
struct table screen_new_table(const struct screen *screen);
/* After an empty line. Groups of columns that do not fit beside each other go below, after the ungrouped ones again.
 * A table without groups that is too wide loses all intervals but its first. */
void screen_table(const struct screen *screen, struct table *table);

#endif
