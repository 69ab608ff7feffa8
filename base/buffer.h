/* Growing bytes. `struct buffer buffer = {0}` is empty. Once anything was added, `data` ends in a NUL that `length`
 * does not count. The buffer owns `data` until buffer_release or buffer_finish. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "base/arena.h"

struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);
/* Adds WORD so that a POSIX shell reads it as one word, whatever it holds. This is the only shell quoting. */
void buffer_add_quoted(struct buffer *buffer, const char *word);
/* Keeps the first LENGTH bytes. */
void buffer_truncate(struct buffer *buffer, size_t length);
/* Removes the first LENGTH bytes. */
void buffer_consume(struct buffer *buffer, size_t length);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
/* Moves the text into ARENA and leaves the buffer released. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_release(struct buffer *buffer);

/* buffer_add_quoted, for use as an argument of printf. */
const char *shell_quote(struct arena *arena, const char *word);

#endif
