#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
enum {
    BLOCK_BYTES = 0 /* a block for each object, so that the sanitizer sees overruns */
};
#else
enum {
    BLOCK_BYTES = 32 * 1024
};
#endif

enum {
    FIRST_CAPACITY = 4
};

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static struct arena_block *add_block(struct arena *arena, size_t bytes)
{
    bool own_block = bytes > BLOCK_BYTES / 4;
    size_t size = own_block ? bytes : BLOCK_BYTES;
    struct arena_block *block = memory_new(1, sizeof *block + size);
    block->size = size;
    /* A large object goes behind the block that is being filled, whose free space stays in use. */
    struct arena_block **link = own_block && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        memory_exhausted();
    struct arena_block *block = arena->blocks;
    size_t start = block ? (block->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1) : 0;
    if (!block || start + bytes > block->size) {
        block = add_block(arena, bytes);
        start = 0;
    }
    block->used = start + bytes;
    return block->bytes + start;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t length)
{
    void *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        memory_exhausted();
    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

static bool is_at_capacity(size_t count)
{
    return count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
}

void *arena_grow(struct arena *arena, const void *items, size_t count, size_t size)
{
    if (!items || count == 0)
        return arena_alloc(arena, FIRST_CAPACITY, size);
    return is_at_capacity(count) ? memcpy(arena_alloc(arena, count * 2, size), items, count * size) : (void *)items;
}

/* Takes the block out of the arena that holds this object and nothing else, if there is one. */
static struct arena_block *take_own_block(struct arena *arena, const void *object, size_t bytes)
{
    for (struct arena_block **link = &arena->blocks; *link; link = &(*link)->next) {
        struct arena_block *block = *link;
        if (block->bytes == object && block->size == bytes) {
            *link = block->next;
            return block;
        }
    }
    return NULL;
}

void *arena_grow_freeing(struct arena *arena, void *items, size_t count, size_t size)
{
    if (!is_at_capacity(count))
        return arena_grow(arena, items, count, size);
    struct arena_block *outgrown = take_own_block(arena, items, count * size);
    void *grown = memcpy(arena_alloc(arena, count * 2, size), items, count * size);
    free(outgrown);
    return grown;
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
