/* Cells named in the terms of a record, whose factors may be more than an analysis uses. */
#ifndef EXPERIMENTS_REPORT_SELECTION_H
#define EXPERIMENTS_REPORT_SELECTION_H

#include "experiments/report/table.h"
#include "experiments/report/writeup.h"

#define SELECTION_ANY UINT16_MAX
#define SELECTION_RECOMMENDED "recommended"
#define SELECTION_BEST "best"

struct selection {
    const char *name;
    uint16_t *levels; /* for each of the record's factors, or SELECTION_ANY */
};

/* The cell of a set of PART's factors. */
struct selection selection_of_set(const struct writeup *writeup, const struct analysis *part, uint64_t set,
                                  const char *name);
/* Likewise with a level for each of them. */
struct selection selection_of_levels(const struct writeup *writeup, const struct analysis *part, const uint16_t *own,
                                     const char *name);
/* Likewise, and named as by selection_name. */
struct selection selection_named(const struct writeup *writeup, const struct analysis *part, const uint16_t *own);
/* All cells of PART that have the change. */
struct selection selection_of_change(const struct writeup *writeup, const struct analysis *part,
                                     const struct change *change);
/* Holds one of a data set's factors at LEVEL, or lets it be at any. */
void selection_set(const struct writeup *writeup, struct selection selection, const struct factor *factor,
                   size_t level);
void selection_set_any(const struct writeup *writeup, struct selection selection, const struct factor *factor);
/* "1.*.0": the number of each level, or * for any. */
const char *selection_pattern(const struct writeup *writeup, struct selection selection);
/* Reads "a=on,b=off", "baseline", or "recommended" or "best" for the first part's. Factors that it leaves out are at
 * their baselines. */
bool selection_parse(const struct writeup *writeup, const char *text, struct selection *out, struct error *err);
bool selection_matches(const struct record *record, struct selection selection, const uint16_t *levels);
/* "o3=on,reno=on" without the factors that are at their baselines, or "baseline": selection_parse reads it. */
const char *selection_name(const struct writeup *writeup, const uint16_t *levels);

/* A cell of the write-up's whole data set, and the one that TEXT names, as for selection_parse. */
struct selection selection_of_cell(const struct writeup *writeup, size_t cell);
bool selection_parse_cell(const struct writeup *writeup, const char *text, size_t *cell, struct error *err);
/* "o3=on,reno=off", as the store names it. */
const char *selection_full_name(const struct writeup *writeup, struct selection selection);

/* In a page, the row of TABLE that was just completed leads to the cell. */
void selection_link_row(const struct writeup *writeup, struct table *table, struct selection cell);

/* Where a change's factor and level are in the record. */
struct dataset_term selection_term(const struct record *record, const struct factor *factor, size_t level);

#endif
