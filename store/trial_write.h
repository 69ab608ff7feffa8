/* Adding a trial's rows, for the store's own files. */
#ifndef STORE_TRIAL_WRITE_H
#define STORE_TRIAL_WRITE_H

#include "store/sql.h"

/* Adds the trial with the attempt that it has, replaces none, and returns its id. */
int64_t trial_insert(struct store *store, int64_t run, int64_t cell, size_t shard, const struct store_trial *trial);

#endif
