/* The server's replies must not depend on how its input was split, and must themselves be valid HTTP. */
#include "server/httpd/session.h"
#include "server/load/reply.h"
#include "server/net/scan.h"
#include "tests/support/fuzz.h"
#include "tests/support/http_feed.h"

enum {
    MOST_REPLY_BYTES = 16384
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {(const char *)data, size};
    const char *end = input.at + size;
    assert(scan_below(input.at, input.at + size / 2, end, ' ') == scan_below_portable(input.at + size / 2, end, ' '));

    struct buffer whole = {0}, split = {0};
    bool whole_over = feed_session((struct feed){input, .first_piece = SIZE_MAX}, MOST_REPLY_BYTES, &whole);
    bool split_over = feed_session((struct feed){input, 1, .other_pieces = 1 + size % 23}, MOST_REPLY_BYTES, &split);
    assert(whole_over == split_over && strcmp(buffer_text(&whole), buffer_text(&split)) == 0);

    /* The reader cannot know which of the replies answer a HEAD. */
    if (!memmem(data, size, "HEAD", 4)) {
        struct buffer verdicts = {0};
        feed_replies((struct feed){span_of(buffer_text(&whole)), .first_piece = SIZE_MAX}, &(struct expectation){0},
                     &verdicts);
        assert(!strchr(buffer_text(&verdicts), 'M'));
        buffer_release(&verdicts);
    }
    buffer_release(&whole);
    buffer_release(&split);
    return 0;
}
