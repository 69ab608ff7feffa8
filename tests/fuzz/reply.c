/* The load's verdicts must not depend on how the replies were split, and so not on its memo either. */
#include "server/load/reply.h"

#include "tests/support/fuzz.h"
#include "tests/support/http_feed.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct expectation expectations[] = {{0}, {.body = SPAN_INIT("hello")}, {.after_head = true}};
    struct span input = {(const char *)data, size};
    for (size_t i = 0; i < COUNT_OF(expectations); i++) {
        struct buffer whole = {0}, split = {0};
        feed_replies((struct feed){input, .first_piece = SIZE_MAX}, &expectations[i], &whole);
        feed_replies((struct feed){input, 1, .other_pieces = 1 + size % 23}, &expectations[i], &split);
        assert(strcmp(buffer_text(&whole), buffer_text(&split)) == 0);
        buffer_release(&whole);
        buffer_release(&split);
    }
    return 0;
}
