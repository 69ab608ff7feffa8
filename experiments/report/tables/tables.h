/* The tables of a write-up. Each function fills an empty table, and fails only on a bad request or a failed read.
 * With several metrics or contexts, rows say which they belong to. docs/json.md lists the keys, which are stable.
 */
#ifndef EXPERIMENTS_REPORT_TABLES_TABLES_H
#define EXPERIMENTS_REPORT_TABLES_TABLES_H

#include "experiments/report/writeup.h"

/* WRITEUP must outlive the table, which may stream from it. */
typedef bool table_builder(const struct writeup *writeup, struct table *table, struct error *err);

/* These need no record. */
table_builder tables_cells, tables_effects, tables_conditions, tables_pairs, tables_credit, tables_ladder,
    tables_orderings, tables_metrics;
/* These do. */
table_builder tables_trials, tables_evidence, tables_setup, tables_failures;
/* Holds the first MOST rows of tables_trials, and does not stream. */
bool tables_first_trials(const struct writeup *writeup, struct table *table, size_t most, struct error *err);

#endif
