/* The runs of one name, as a history needs them. */
#ifndef EXPERIMENTS_RECORD_RUN_HISTORY_H
#define EXPERIMENTS_RECORD_RUN_HISTORY_H

#include "experiments/analysis/history.h"
#include "store/rows/source.h"

struct run_history_entry {
    int64_t id;
    const char *label; /* or NULL */
    double started_s;
    struct store_source *sources;
    size_t source_count;
};

/* Something else than the metric that differs between two runs. */
struct run_history_change {
    const char *kind; /* "hosts", "matrix", "source" or "perfexp" */
    int64_t run;      /* the first that has it */
    const char *text;
};

struct run_history_changes {
    struct run_history_change *items;
    size_t count;
};

struct run_history {
    const char *name;
    const char *subject;            /* what is followed: "the mean of 4 cells", "a=on", "the gain of a" */
    struct run_history_entry *runs; /* one for each of the history's points */
    struct history history;
    struct run_history_changes *changes; /* for each of its steps: those at that run, or next to it */
};

#endif
