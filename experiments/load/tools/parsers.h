/* Each tool's output as a reading. These take any text and touch no host. They fail on output that they cannot read,
 * and on a run that the output itself shows to be broken. */
#ifndef EXPERIMENTS_LOAD_TOOLS_PARSERS_H
#define EXPERIMENTS_LOAD_TOOLS_PARSERS_H

#include "experiments/load/reading.h"

/* One line of a `load.command`. Any line but `METRIC name value` is passed over. */
bool command_parse_line(struct arena *arena, const char *line, struct reading *reading, struct error *err);

struct perfexp_load_report {
    struct reading reading;
    const char *failure; /* or NULL */
    const struct node *settings, *tls;
    const char *search; /* as ARTEFACT_SEARCH has it; "" without one */
    double busiest_thread_share;
};
/* The JSON line of server/contract/load.h. */
bool perfexp_load_parse(struct arena *arena, const char *line, struct perfexp_load_report *report, struct error *err);

struct wrk_report {
    struct reading reading;
    double seconds, timeouts;
};
/* The standard output of wrk, twrk or wrk2 with --latency, and of perfexp's script if that ran. */
bool wrk_parse(struct arena *arena, const char *out, struct wrk_report *report, struct error *err);

bool h2load_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err);
bool pgbench_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err);
/* With --histogram. */
bool sysbench_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err);
/* The summary that k6_script.js prints. */
bool k6_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err);
/* Lines `MICROSECONDS COUNT`, as request_log.awk prints them. */
bool request_log_parse(struct arena *arena, const char *text, struct reading *reading, struct error *err);

enum {
    REDIS_COLUMNS = 7
};
struct redis_row {
    const char *test;             /* "GET", "LRANGE_100" */
    double values[REDIS_COLUMNS]; /* rps, then latencies in ms; the rate is infinite for a test that took no time */
};
/* The rows of `redis-benchmark --csv`, from one run or several. */
bool redis_parse(struct arena *arena, const char *out, struct redis_row **rows, size_t *count, struct error *err);

#endif
