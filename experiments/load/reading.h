/* What one run of a tool on one client says, in terms that all tools share. `struct reading r = {0}` is empty, and
 * all that it holds lives in an arena. */
#ifndef EXPERIMENTS_LOAD_READING_H
#define EXPERIMENTS_LOAD_READING_H

#include "base/histogram.h"
#include "experiments/load/load.h"

/* Numbers of a part of the load, whose metrics have PREFIX before their names: "browse.", "handshake_". */
struct reading_part {
    const char *prefix;
    struct reading *reading;
};

struct reading {
    bool counted;            /* the next three are known */
    double requests, errors; /* right answers, and all that went wrong */
    double timeouts;         /* among the errors, where the tool times each request from when it was due */
    double rps;              /* of right answers */
    const char *error_kinds; /* such as "12 timeout, 3 status"; or NULL */
    double window_requests;  /* all that the server answered while the window was open; 0 if unknown */

    struct histogram *histogram; /* or NULL; the latency metrics are taken from it */
    const char *unreadable;      /* a latency that the tool printed and that is no duration; or NULL */
    struct store_series *series; /* without their host; the first is rps. They are not merged */
    size_t series_count;
    struct store_metric *metrics; /* any others */
    size_t metric_count;
    struct reading_part *parts;
    size_t part_count;
};

/* Adds the metric, or replaces its value. NAME must live as long as ARENA. */
void reading_set(struct arena *arena, struct reading *reading, const char *name, double value);
/* reading_set for a latency that a tool printed with its unit, such as "3.92ms". Any other TEXT is `unreadable`. */
void reading_set_latency(struct arena *arena, struct reading *reading, const char *name, const char *text);
/* NULL if there is no such metric. */
const double *reading_get(const struct reading *reading, const char *name);
/* The part with that PREFIX, which is added if it is new. */
struct reading *reading_part(struct arena *arena, struct reading *reading, const char *prefix);
/* Counts COUNT errors of a kind, if there are any. */
void reading_add_errors(struct arena *arena, struct reading *reading, const char *kind, double count);

/* Whether a metric of this name is rightly merged over clients: by adding, or as the least or greatest value. */
bool reading_name_merges(const char *name);
/* Adds PART, which came from the client HOST, to TOTAL. A metric that does not merge is kept as HOST.NAME. */
void reading_merge(struct arena *arena, struct reading *total, const struct reading *part, const char *host);
/* Turns the counts and the histogram into metrics. */
void reading_finish(struct arena *arena, struct reading *reading);

#endif
