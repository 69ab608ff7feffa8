/* Finds where one script's output ends in a kept shell's stream, and keeps a bounded part of it. No I/O.
 * The shell ends each of its two outputs with a mark and the status as three digits. */
#ifndef REMOTE_HOST_SHELL_FRAME_H
#define REMOTE_HOST_SHELL_FRAME_H

#include "base/buffer.h"

enum {
    FRAME_MAX_LINE_BYTES = 64 * 1024
};

/* Set the first three fields and leave the rest zero. */
struct frame {
    const char *mark; /* its first byte is nowhere else in it */
    size_t cap;
    bool wants_lines;

    bool ended;
    int status;
    struct buffer lines; /* whole lines, each ending in a newline, for the owner to take */

    struct buffer held; /* what may be the start of the mark */
    struct buffer head, tail, line;
    size_t total;
};

/* Bytes after the end are dropped. */
void frame_feed(struct frame *frame, const char *bytes, size_t length);
/* For a stream that stops without its mark. */
void frame_end(struct frame *frame, int status);
/* Adds what was kept to OUT, and returns whether some was left out. */
bool frame_output(const struct frame *frame, struct buffer *out);
void frame_release(struct frame *frame);

#endif
