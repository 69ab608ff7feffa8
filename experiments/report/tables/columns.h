/* Columns that several tables have, each with the function that adds its cells. */
#ifndef EXPERIMENTS_REPORT_TABLES_COLUMNS_H
#define EXPERIMENTS_REPORT_TABLES_COLUMNS_H

#include "experiments/report/writeup.h"

/* Which metric and context a row belongs to. People see them only where there are several. */
void columns_part(const struct writeup *writeup, struct table *table);
void cells_part(const struct writeup *writeup, struct table *table, const struct analysis *part);
void columns_context(const struct writeup *writeup, struct table *table);
void cells_context(const struct writeup *writeup, struct table *table, const struct analysis *part);

/* KEY_pct, and on the linear scale also KEY, which is then what people see. KEY, TITLE and GROUP may be NULL. */
void columns_gain(const struct writeup *writeup, struct table *table, const char *key, const char *title,
                  const char *group);
/* Returns the cell that people see. A NULL GAIN is a blank. */
struct table_cell *cells_gain(struct table *table, const struct analysis *part, const struct number *gain);
/* Without its interval, for a table that would be too wide with it. */
void cells_brief_gain(struct table *table, const struct analysis *part, const struct number *gain);

void columns_verdict(struct table *table);
void cells_verdict(struct table *table, const struct analysis *part, const struct number *number);
/* For a single column of text: without the p values and the notes. */
void cells_brief_verdict(struct table *table, const struct analysis *part, const struct number *number);

/* The metric's name, or "each metric" if there are several. */
const char *columns_subject(const struct writeup *writeup);
/* Notes the direction, the scale, the intervals and the sample. */
void columns_note_basis(const struct writeup *writeup, struct table *table);

#endif
