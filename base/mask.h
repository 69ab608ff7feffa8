/* Taking secrets out of text. */
#ifndef BASE_MASK_H
#define BASE_MASK_H

#include "base/buffer.h"

/* Adds BYTES to OUT, with *** for each stretch that gives a secret away. Logs are capped, and messages quote a few
 * lines of them, so that is not only a whole secret: it is also one of its lines, and any 12 bytes in a row of it.
 * A private key in PEM is always a secret. */
void mask_add(struct buffer *out, const char *bytes, size_t length, const char *const *secrets, size_t count);
/* Whether BYTES may hold such a key; if not, and there are no secrets, mask_add changes nothing. */
bool mask_finds_key(const char *bytes, size_t length);

#endif
