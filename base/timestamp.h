/* The one way in which a moment is written for people. */
#ifndef BASE_TIMESTAMP_H
#define BASE_TIMESTAMP_H

#include "base/arena.h"

/* "2026-01-31 14:05:09 UTC". NULL for 0, which records use for no time, and for what cannot be a time. */
const char *timestamp_utc(struct arena *arena, double since_1970_s);

#endif
