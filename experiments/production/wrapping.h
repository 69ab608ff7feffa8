/* Sentences for comments and plain text files. */
#ifndef EXPERIMENTS_PRODUCTION_WRAPPING_H
#define EXPERIMENTS_PRODUCTION_WRAPPING_H

#include "base/buffer.h"

/* Adds TEXT as lines that each start with PREFIX. Nothing in it can end a line, or join one to the next. */
void wrapping_add(struct buffer *out, const char *prefix, const char *text);

#endif
