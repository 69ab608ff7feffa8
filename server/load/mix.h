/* The kinds of request that a load sends: one, or the entries of a mix. */
#ifndef SERVER_LOAD_MIX_H
#define SERVER_LOAD_MIX_H

#include "base/random.h"
#include "server/contract/load.h"
#include "server/load/request.h"

struct mix {
    struct request entries[LOAD_MAX_ENTRIES];
    size_t count;
    double weight; /* of all */
};

/* One thread's way through a mix. */
struct mix_cursor {
    struct random random;
    size_t stride, targets[LOAD_MAX_ENTRIES];
};

/* A request to be sent. */
struct mix_choice {
    uint32_t entry, target;
};

/* Each --entry takes the flags of ROWS that follow it, and those before the first --entry that it does not replace. */
bool mix_read(const struct flags *flags, const struct schema *rows, struct request_defaults defaults, struct mix *mix,
              struct arena *arena, struct error *err);
/* Whether every request is the same. */
bool mix_is_uniform(const struct mix *mix);

/* The THREADS that share SEED take an entry's targets in turn, so none comes again before all have come. */
struct mix_cursor mix_cursor_of(const struct mix *mix, size_t index, size_t threads, uint64_t seed);
struct mix_choice mix_choose(const struct mix *mix, struct mix_cursor *cursor);

#endif
