/* Making one run of the shards of a run. */
#ifndef STORE_MERGE_H
#define STORE_MERGE_H

#include "store/store.h"

struct merge_numbers {
    size_t *items; /* rising */
    size_t count;
};

struct merge_result {
    int64_t run; /* in the output */
    size_t shards, rounds;
    size_t copied; /* trials, by this call */
    struct store_totals totals;
    struct merge_numbers missing_shards;
    struct merge_numbers missing_rounds, partial_rounds; /* with no trial; with fewer than the planned cells */
    bool finished;
};

/* Each of the files INPUTS gives the shards of the matrix that it last ran a shard of. They join the run in OUTPUT that
 * already holds one of them, else the latest one that lacks them all, else a new one. A shard that is there already is
 * copied again only if it has gone on since. Shards that do not belong together are ERROR_INPUT. OUTPUT gains all or
 * nothing. */
bool store_merge(const char *output, const char *const *inputs, size_t count, struct arena *arena,
                 struct merge_result *result, struct error *err);

#endif
