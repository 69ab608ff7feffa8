/* Reads one connection's replies and judges them. No I/O. `struct reply reply = {0}` is ready for the first. */
#ifndef SERVER_LOAD_REPLY_H
#define SERVER_LOAD_REPLY_H

#include "server/net/body.h"

/* What makes an answer right. */
struct expectation {
    int status;       /* 0 for any from 200 to 299 */
    struct span body; /* any, if `at` is NULL */
    bool after_head;  /* the request is a HEAD */
};

enum verdict {
    VERDICT_PENDING, /* the reply is not all there */
    VERDICT_RIGHT,
    VERDICT_WRONG_STATUS,
    VERDICT_WRONG_BODY,
    VERDICT_MALFORMED, /* nothing more can be read from this connection */
};

struct reply {
    struct body body;
    uint64_t body_bytes;
    int status;
    bool body_differs;
    bool closes; /* the server closes after this reply */
};

/* The last right reply that came in one piece. Most servers repeat themselves until their Date changes, and the same
 * bytes must get the same verdict, so one comparison replaces the scan. */
struct reply_memo {
    size_t length;
    char bytes[1024];
};

/* Takes from INPUT up to the end of one reply. An unfinished head is left in INPUT. */
enum verdict reply_read(struct reply *reply, const struct expectation *expected, struct reply_memo *memo,
                        struct span *input);
/* The server has closed, which completes a reply that has no stated length. VERDICT_PENDING for any other. */
enum verdict reply_read_end(struct reply *reply, const struct expectation *expected);

/* reply_read's quick case: takes every repeat of MEMO, up to MOST, and counts them. */
static inline size_t reply_take_repeats(const struct reply *reply, const struct reply_memo *memo, struct span *input,
                                        size_t most)
{
    size_t count = 0;
    if (body_continues(&reply->body) || memo->length == 0)
        return 0;
    for (; count < most && span_starts(*input, (struct span){memo->bytes, memo->length}); count++)
        *input = span_after(*input, memo->length);
    return count;
}

#endif
