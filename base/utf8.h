/* UTF-8 by RFC 3629, for bytes that come from hosts and files and go into text, JSON or HTML. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/buffer.h"

/* How many of the first LENGTH bytes are whole, valid characters other than NUL. */
size_t utf8_valid_length(const char *bytes, size_t length);
/* Adds the bytes, with U+FFFD for each one that is NUL or not valid. */
void utf8_add_repaired(struct buffer *out, const char *bytes, size_t length);
/* utf8_add_repaired into ARENA. */
const char *utf8_repaired(struct arena *arena, const char *bytes, size_t length);

#endif
