/* Any output of a shell, cut into any pieces, must give what one look at the whole of it gives. The first byte is
 * the cap and the second seeds the cuts. */
#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "base/random.h"
#include "base/units.h"
#include "remote/host/shell_frame.h"

static const char mark[] = "\036mk";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void assert_same(const struct buffer *actual, struct buffer *expected)
{
    assert(actual->length == expected->length);
    assert(memcmp(buffer_text(actual), buffer_text(expected), actual->length) == 0);
    buffer_release(expected);
}

static void check_output(const struct frame *frame, const char *body, size_t length)
{
    struct buffer actual = {0}, expected = {0};
    size_t head = length > frame->cap ? frame->cap / 2 : length, tail = length > frame->cap ? frame->cap - head : 0;
    buffer_add(&expected, body, head);
    if (length > frame->cap)
        buffer_printf(&expected, "\n[%s bytes left out]\n", units_grouped((int64_t)(length - frame->cap)).text);
    buffer_add(&expected, body + length - tail, tail);
    bool truncated = frame_output(frame, &actual);
    assert(truncated == (length > frame->cap));
    assert_same(&actual, &expected);
    buffer_release(&actual);
}

static void check_lines(const struct frame *frame, const char *body, size_t length)
{
    struct buffer expected = {0};
    size_t column = 0;
    for (size_t i = 0; i < length; i++) {
        column = body[i] == '\n' ? 0 : column + 1;
        if (column <= FRAME_MAX_LINE_BYTES)
            buffer_add_char(&expected, body[i]);
    }
    if (column)
        buffer_add_char(&expected, '\n');
    assert_same(&frame->lines, &expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (length < 2)
        return 0;
    struct frame frame = {.mark = mark, .cap = bytes[0] + 1U, .wants_lines = true};
    struct random cuts = {bytes[1]};
    const char *stream = (const char *)bytes + 2;
    length -= 2;
    for (size_t fed = 0, piece; fed < length; fed += piece) {
        piece = random_below(&cuts, 12);
        piece = MIN(piece, length - fed);
        frame_feed(&frame, stream + fed, piece);
    }
    const char *found = memmem(stream, length, mark, strlen(mark)), *digits = found ? found + strlen(mark) : NULL;
    bool ended = found && stream + length - digits >= 3;
    assert(frame.ended == ended);
    /* Above all, no failure may read as success. */
    assert(!ended || (frame.status == 0) == (memcmp(digits, "000", 3) == 0));
    frame_end(&frame, 1);
    check_output(&frame, stream, ended ? (size_t)(found - stream) : length);
    check_lines(&frame, stream, ended ? (size_t)(found - stream) : length);
    frame_release(&frame);
    return 0;
}
