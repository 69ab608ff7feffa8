/* Errors with context. A function that can fail returns bool and takes a `struct error *` last. On false the error
 * is filled; each caller may add what only it knows, and cmd prints it once and picks the exit status. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum error_kind {
    ERROR_FAILED,      /* the work failed: exit status 1 */
    ERROR_HOST_LOST,   /* likewise, and the host can no longer be reached, so a run cannot go on */
    ERROR_INPUT,       /* bad usage or input: 2 */
    ERROR_GATE,        /* a gate failed: 3 */
    ERROR_INTERRUPTED, /* 130 */
};

struct error {
    enum error_kind kind;
    char message[4096]; /* the place, the cause, then the cure; empty if all was said already */
};

void error_fill(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_suffix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* For a step that is taken whether or not the one before was OK. Of two errors the first is kept, unless only the LATER
 * one is more than ERROR_FAILED. True if both steps worked. */
bool error_merge(bool ok, struct error *err, bool later_ok, const struct error *later);

static inline bool error_false(void)
{
    return false;
}

/* All of these yield false, for `return error_set(...)`. They are macros so that analysers can see that. */
#define error_as(err, kind, ...) (error_fill(err, kind, __VA_ARGS__), error_false())
#define error_set(err, ...) error_as(err, ERROR_FAILED, __VA_ARGS__)
#define error_input(err, ...) error_as(err, ERROR_INPUT, __VA_ARGS__)
/* Puts "CONTEXT: " before the message and keeps the kind. */
#define error_wrap(err, ...) (error_prefix(err, __VA_ARGS__), error_false())
/* Puts "; CURE" after the message and keeps the kind. */
#define error_cure(err, ...) (error_suffix(err, __VA_ARGS__), error_false())

#endif
