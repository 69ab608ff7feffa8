#include "remote/host/shell_frame.h"

#include <string.h>
#include <sys/param.h>

#include "base/units.h"

enum {
    STATUS_DIGITS = 3
};

static void end_line(struct frame *frame)
{
    buffer_add(&frame->lines, buffer_text(&frame->line), frame->line.length);
    buffer_add_char(&frame->lines, '\n');
    buffer_truncate(&frame->line, 0);
}

static void gather_lines(struct frame *frame, const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        size_t whole = (size_t)((newline ? newline : end) - bytes);
        /* A progress bar never ends its line, and what follows it must not be cut off. */
        const char *carriage =
            frame->line.length + whole > FRAME_MAX_LINE_BYTES / 2 ? memchr(bytes, '\r', whole) : NULL;
        newline = carriage ? carriage : newline;
        size_t piece = (size_t)((newline ? newline : end) - bytes);
        buffer_add(&frame->line, bytes, MIN(piece, FRAME_MAX_LINE_BYTES - frame->line.length));
        if (!newline)
            return;
        end_line(frame);
        bytes = newline + 1;
    }
}

static size_t tail_room(const struct frame *frame)
{
    return frame->cap - frame->cap / 2;
}

/* Moves the first LENGTH held bytes into the output. */
static void accept_held(struct frame *frame, size_t length)
{
    if (length == 0)
        return;
    const char *bytes = frame->held.data;
    if (frame->wants_lines)
        gather_lines(frame, bytes, length);
    size_t for_head = MIN(length, frame->cap / 2 - frame->head.length);
    buffer_add(&frame->head, bytes, for_head);
    buffer_add(&frame->tail, bytes + for_head, length - for_head);
    /* Trimming only at twice the room keeps a flood linear. */
    if (frame->tail.length / 2 > tail_room(frame))
        buffer_consume(&frame->tail, frame->tail.length - tail_room(frame));
    frame->total += length;
    buffer_consume(&frame->held, length);
}

void frame_end(struct frame *frame, int status)
{
    if (frame->ended)
        return;
    accept_held(frame, frame->held.length);
    if (frame->line.length)
        end_line(frame);
    frame->ended = true;
    frame->status = status;
}

/* Where the mark starts in the held bytes, whole or cut short by their end; their length if it does not. */
static size_t find_mark(const struct frame *frame)
{
    const char *start = frame->held.data, *end = start + frame->held.length;
    size_t mark_length = strlen(frame->mark);
    for (const char *at = start; (at = memchr(at, frame->mark[0], (size_t)(end - at))); at++)
        if (memcmp(at, frame->mark, MIN(mark_length, (size_t)(end - at))) == 0)
            return (size_t)(at - start);
    return frame->held.length;
}

void frame_feed(struct frame *frame, const char *bytes, size_t length)
{
    if (frame->ended || length == 0)
        return;
    buffer_add(&frame->held, bytes, length);
    accept_held(frame, find_mark(frame));
    size_t mark_length = strlen(frame->mark);
    if (frame->held.length < mark_length + STATUS_DIGITS)
        return;
    buffer_truncate(&frame->held, mark_length + STATUS_DIGITS);
    const char *digits = frame->held.data + mark_length;
    int64_t status;
    bool readable = strspn(digits, "0123456789") == STATUS_DIGITS && units_parse_integer(digits, &status);
    buffer_truncate(&frame->held, 0);
    frame_end(frame, readable ? (int)status : 255);
}

bool frame_output(const struct frame *frame, struct buffer *out)
{
    size_t tail_length = MIN(frame->tail.length, tail_room(frame));
    size_t left_out = frame->total - frame->head.length - tail_length;
    buffer_add(out, buffer_text(&frame->head), frame->head.length);
    if (left_out)
        buffer_printf(out, "\n[%s bytes left out]\n", units_grouped((int64_t)left_out).text);
    buffer_add(out, buffer_text(&frame->tail) + frame->tail.length - tail_length, tail_length);
    return left_out > 0;
}

void frame_release(struct frame *frame)
{
    buffer_release(&frame->lines);
    buffer_release(&frame->held);
    buffer_release(&frame->head);
    buffer_release(&frame->tail);
    buffer_release(&frame->line);
    *frame = (struct frame){0};
}
