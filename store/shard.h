/* Copying one shard into a merged run, for merge.c. All of it is inside the caller's transaction on OUT. */
#ifndef STORE_SHARD_H
#define STORE_SHARD_H

#include "store/sql.h"

struct shard {
    struct store *store;
    struct store_run run;
};

/* Makes *RUN, which is added if it is 0, a run of its own with the shard's description. */
bool shard_describe(const struct shard *shard, struct store *out, int64_t *run, struct arena *arena, struct error *err);
/* Adds to *COPIED. If RUN holds all the shard's trials, it only sets aside those that the shard has. */
bool shard_copy(const struct shard *shard, struct store *out, int64_t run, struct arena *arena, size_t *copied,
                struct error *err);

#endif
