/* A source is kept in a run's state, so that a worker can tell it like any other value, and a merge copies it. */
#ifndef STORE_ROWS_SOURCE_H
#define STORE_ROWS_SOURCE_H

#include "store/rows/run.h"

#define STORE_SOURCE_PREFIX "source\n"

const char *store_source_key(struct arena *arena, const struct store_source *source);
const char *store_source_value(struct arena *arena, const struct store_source *source);
struct store_source store_source_of(struct arena *arena, const char *key, const char *value);
/* "a1b2c3d4e5f6", or "redis:7 sha256:a1b2c3d4e5f6". */
const char *store_source_brief(struct arena *arena, const struct store_source *source);
/* Those of up to three sources, parted by commas; NULL if there is none. */
const char *store_sources_brief(struct arena *arena, const struct store_source *sources, size_t count);

#endif
