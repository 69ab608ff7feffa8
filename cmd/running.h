/* What the commands that run trials into the store share. */
#ifndef CMD_RUNNING_H
#define CMD_RUNNING_H

#include "cmd/command.h"
#include "experiments/run/run.h"

/* Runs REQUEST with a progress display, restoring the hosts on Ctrl-C. It fills in the listener, the command line
 * and, unless it is set, the database. */
bool running_perform(const struct invocation *call, struct run_request *request, struct run_outcome *outcome,
                     struct error *err);
/* The error for a run some of whose trials failed; true if none did. */
bool running_verdict(const struct run_outcome *outcome, bool can_retry, struct error *err);
bool running_can_shard(const struct plan *plan, size_t shards, struct error *err);
/* Reads the value of a --cell, which the matrix's constraints must allow. */
bool running_parse_cell(const struct matrix *matrix, const char *text, struct cell *cell, struct error *err);

#endif
