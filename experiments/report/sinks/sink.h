/* A time-series database that trials can be pushed to. A new one is a file that defines this, and a row in push.c. */
#ifndef EXPERIMENTS_REPORT_SINKS_SINK_H
#define EXPERIMENTS_REPORT_SINKS_SINK_H

#include "base/buffer.h"
#include "experiments/record/record.h"

struct sink_label {
    const char *name, *value; /* neither is empty */
};

/* One trial. Its labels and time are its own, so that writing it again only overwrites it. */
struct sink_point {
    const struct sink_label *labels;
    size_t label_count;
    const struct store_metric *metrics; /* one or more */
    size_t metric_count;
    int64_t time; /* since 1970, in the unit that the server counts in */
};

struct sink {
    const char *name;
    const char *token_variable;
    const char *token_header; /* what stands before the token */
    bool needs_token;
    const char *usual_path;  /* for a URL that has none, or NULL if it must */
    const char *example_url; /* for messages */
    const char *time_unit;   /* "ms", "us" or "ns" */
    bool other_units;        /* whether a server may count in another */
    /* Returns whether some text could not be written as it is, and was percent-encoded. */
    bool (*add_lines)(struct buffer *out, const struct sink_point *point);
    /* Why the server would misread our lines at a URL with this query, or NULL. The function may be NULL. */
    const char *(*check_query)(const char *query);
};

extern const struct sink influx_sink, warp10_sink;

#endif
