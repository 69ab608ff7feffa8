/* What wrk's forks share with it. */
#ifndef EXPERIMENTS_LOAD_TOOLS_WRK_H
#define EXPERIMENTS_LOAD_TOOLS_WRK_H

#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"

/* Starts the lines `LABEL name value` that perfexp's Lua script prints. */
#define WRK_EXACT_LABEL "perfexp"

#define WRK_KEYS                                                                                                \
    "connections", "threads", "pipeline", "method", "path", "headers", "body", "warmup", "duration", "timeout", \
        "args", "scheme", "tls"

extern const struct tool_flag wrk_flags[];
extern const char *const wrk_tls_keys[];

void wrk_check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems);
/* Adds the common words, after the program and any flags of a fork. */
bool wrk_write(struct job *job, struct job_client *client, const struct phase *phase, struct error *err);
/* Fills in the client's reading, and gives the whole report too. */
bool wrk_read_report(struct job *job, struct job_client *client, struct wrk_report *report, struct error *err);
bool wrk_read(struct job *job, struct job_client *client, const struct phase *phase, struct error *err);
/* They count a redirect as a right answer, so this has the tool show the status of its first few replies. */
bool wrk_look(struct job *job, struct error *err);

#endif
