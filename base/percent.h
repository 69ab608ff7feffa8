/* Percent-encoding, as in URLs. */
#ifndef BASE_PERCENT_H
#define BASE_PERCENT_H

#include "base/buffer.h"

/* Adds TEXT with %XX for every byte but ASCII letters, digits and those in KEPT. */
void percent_encode(struct buffer *out, const char *text, const char *kept);

#endif
