/* What was read back on the hosts, counted for each cell. A value that keeps changing, such as a count of requests,
 * takes one row. */
#ifndef EXPERIMENTS_REPORT_EVIDENCE_TALLY_H
#define EXPERIMENTS_REPORT_EVIDENCE_TALLY_H

#include "experiments/report/writeup.h"

#define EVIDENCE_NOT_SET_NOTE \
    "A tuning that a cell does not set is the host's own, and is read back in the trials that follow one that had it."

struct evidence_tally;

struct evidence_row {
    struct store_evidence reading;
    size_t trials, readings;
    const char *cells; /* "all" or "o3=on"; NULL in the rows of one cell */
};

/* The settings that a matrix asked for come first. */
struct evidence_rows {
    struct evidence_row *items;
    size_t count;
    size_t left_out; /* readings, past some thousands of settings */
};

/* It lives in the write-up's arena. */
bool evidence_tally_read(const struct writeup *writeup, struct evidence_tally **tally, struct error *err);
struct evidence_rows evidence_of_run(const struct evidence_tally *tally);
/* CELL is as the trials name it. A tuning that only other cells have gets a row too. */
struct evidence_rows evidence_of_cell(const struct evidence_tally *tally, const char *cell, struct arena *arena);

#endif
