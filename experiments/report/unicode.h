/* UTF-8 text, one character at a time, whatever the user's locale. */
#ifndef EXPERIMENTS_REPORT_UNICODE_H
#define EXPERIMENTS_REPORT_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"

struct character {
    uint32_t code;
    const char *bytes; /* always valid UTF-8: a byte that is not reads as U+FFFD */
    size_t length;
};

/* Reads the character at *TEXT and moves past it. False at the end. */
bool unicode_next(const char **text, struct character *character);
/* C0 and C1 controls and DEL, with tab and newline. */
bool unicode_is_control(uint32_t code);
/* Adds the character, or \xNN for a control, so that text from a matrix or a host cannot drive the terminal. */
void unicode_add_harmless(struct buffer *out, struct character character);
/* The columns that a terminal gives it: 0, 1 or 2. */
size_t unicode_columns(uint32_t code);
size_t unicode_width(const char *text);

#endif
