/* Memory with one lifetime: a matrix, a run, a trial. `struct arena arena = {0}` is ready to use, everything in it
 * is zeroed and never NULL, and arena_release frees it all. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

struct arena {
    struct arena_block *blocks;
};

void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
/* Copies LENGTH bytes and adds a NUL. */
void *arena_copy(struct arena *arena, const void *bytes, size_t length) __attribute__((returns_nonnull));
char *arena_text(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) __attribute__((returns_nonnull));
/* Leaves the arena empty and ready for more. */
void arena_release(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Adds an element to the array ITEMS of COUNT elements and yields its address: `*ARENA_PUSH(a, v, n) = x`.
 * The array must start as NULL and grow only through this macro, since its capacity is implied by COUNT.
 * It may move. ITEMS and COUNT are evaluated more than once, and x must not read them. */
#define ARENA_PUSH(arena, items, count) \
    ((items) = arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])
void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Outgrown copies otherwise stay in the arena, and take as much as the array itself. This frees the large ones, so
 * nothing may still point into ITEMS. */
void *arena_grow_freeing(struct arena *arena, void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
