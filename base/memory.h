/* Heap memory that is never NULL. When memory runs out, the program says so and exits with status 1. That strands
 * nothing: a host replays its journal when its controller goes, and the store commits each trial whole. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed. Release with free(). */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
/* Added bytes are not zeroed. */
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* For a library's own allocation that failed. */
_Noreturn void memory_exhausted(void);

#endif
