/* Numbers distinct texts from 0, in the order first seen. `struct names names = {.arena = arena}` is empty. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include <stdint.h>

#include "base/arena.h"

struct names {
    struct arena *arena;
    const char **texts; /* copies, by number */
    size_t count;
    uint32_t *slots;   /* a number plus 1, or 0 */
    size_t slot_count; /* a power of two */
};

/* The text's number; if it is new, that is what `count` was before. */
size_t names_add(struct names *names, const char *text);

#define NAMES_NONE SIZE_MAX
/* The text's number, or NAMES_NONE. */
size_t names_find(const struct names *names, const char *text);

#endif
