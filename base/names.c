#include "base/names.h"

#include <string.h>

#include "base/hash.h"

static uint32_t *find_slot(const struct names *names, const char *text)
{
    uint64_t hash = hash_text(text);
    size_t mask = names->slot_count - 1, at = (hash ^ (hash >> 32)) & mask;
    while (names->slots[at] && strcmp(names->texts[names->slots[at] - 1], text) != 0)
        at = (at + 1) & mask;
    return &names->slots[at];
}

static void grow(struct names *names)
{
    names->slot_count = names->slot_count ? 4 * names->slot_count : 8;
    names->slots = ARENA_NEW(names->arena, uint32_t, names->slot_count);
    for (size_t i = 0; i < names->count; i++)
        *find_slot(names, names->texts[i]) = (uint32_t)i + 1;
}

size_t names_add(struct names *names, const char *text)
{
    if (2 * names->count >= names->slot_count)
        grow(names);
    uint32_t *slot = find_slot(names, text);
    if (!*slot) {
        const char *copy = arena_text(names->arena, text);
        *ARENA_PUSH(names->arena, names->texts, names->count) = copy;
        *slot = (uint32_t)names->count;
    }
    return *slot - 1;
}

size_t names_find(const struct names *names, const char *text)
{
    uint32_t slot = names->count ? *find_slot(names, text) : 0;
    return slot ? slot - 1 : NAMES_NONE;
}
