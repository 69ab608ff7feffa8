/* The encodings in SSH keys and agent messages (RFC 4251, section 5), and base64. */
#ifndef REMOTE_SSH_WIRE_H
#define REMOTE_SSH_WIRE_H

#include <stdint.h>

#include "base/buffer.h"

/* Bytes that are still to be read. Taking more than there is yields zero or nothing, and empties it. */
struct wire {
    const unsigned char *bytes;
    size_t length;
};

struct wire wire_of(const struct buffer *buffer);
struct wire wire_take(struct wire *wire, size_t length);
uint32_t wire_take_number(struct wire *wire);
struct wire wire_take_string(struct wire *wire);
bool wire_equal(struct wire a, struct wire b);
bool wire_is(struct wire wire, const char *text);
struct wire wire_copy(struct arena *arena, struct wire wire);

void wire_add_number(struct buffer *out, uint32_t number);
void wire_add_string(struct buffer *out, const void *bytes, size_t length);
void wire_add_text(struct buffer *out, const char *text);

char *wire_to_base64(struct arena *arena, struct wire wire);
/* White space is skipped. Text that is not base64 gives nothing. */
struct wire wire_from_base64(struct arena *arena, const char *text);

#endif
