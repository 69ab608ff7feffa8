#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fault.h"

_Noreturn void memory_exhausted(void)
{
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    _exit(1);
}

void *memory_new(size_t count, size_t size)
{
    void *memory = fault_due("alloc") ? NULL : calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        memory_exhausted();
    return memory;
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || fault_due("alloc"))
        memory_exhausted();
    memory = realloc(memory, bytes ? bytes : 1);
    if (!memory)
        memory_exhausted();
    return memory;
}
