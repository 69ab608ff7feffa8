/* The mistakes in a file, gathered so that all are reported at once. `struct problems p = {.arena = a}` is empty. */
#ifndef BASE_PROBLEMS_H
#define BASE_PROBLEMS_H

#include "base/tree.h"

struct problem {
    struct place place;
    const char *message; /* the cause, then the cure */
};

struct problems {
    struct arena *arena; /* checks may use it too */
    struct problem *items;
    size_t count;
    bool overflowed; /* more were found than are kept */
};

/* A problem that is already there is not added again, so a check may run once for each cell. */
void problems_add(struct problems *problems, struct place place, const char *format, ...) PRINTF_LIKE(3);
/* A line "FILE:LINE:COLUMN: MESSAGE" for each problem, in the file's order. */
const char *problems_text(struct problems *problems);

#endif
