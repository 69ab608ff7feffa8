/* Writing a record's trials to a time-series database. Doing it again overwrites the same points. */
#ifndef EXPERIMENTS_REPORT_SINKS_PUSH_H
#define EXPERIMENTS_REPORT_SINKS_PUSH_H

#include <stdio.h>

#include "experiments/record/record.h"

/* Both end with NULL. */
extern const char *const push_sinks[], *const push_time_units[];

struct push_request {
    const char *sink;      /* one of push_sinks */
    const char *time_unit; /* one of push_time_units, or NULL for the sink's own */
    const char *url;
    const char *ca_file; /* or NULL for the system's authorities */
    FILE *dry_run;       /* gets the lines, and nothing is sent; or NULL */
    void (*warn)(const char *text);
};

struct push_result {
    size_t trials, values; /* that were written */
};

/* The token comes from the sink's variable. A failure says what had been stored by then. */
bool push_record(const struct record *record, const struct push_request *request, struct push_result *result,
                 struct error *err);

#endif
