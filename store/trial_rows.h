/* A trial's rows, for the store's own files. */
#ifndef STORE_TRIAL_ROWS_H
#define STORE_TRIAL_ROWS_H

#include "store/sql.h"

/* Adds the trial with the attempt that it has, replaces none, and returns its id. */
int64_t trial_insert(struct store *store, int64_t run, int64_t cell, size_t shard, const struct store_trial *trial);
/* Reads six columns, in the order of the struct. */
struct store_evidence trial_get_evidence(struct sql_rows *rows, struct arena *arena);

#endif
