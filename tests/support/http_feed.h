/* Feeds bytes to the server's session and to the load's reply reader, a piece at a time as a socket would. Each piece
 * is offered in memory of exactly its size, so that a sanitizer sees a read beyond it. */
#ifndef TESTS_SUPPORT_HTTP_FEED_H
#define TESTS_SUPPORT_HTTP_FEED_H

#include <stdlib.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "server/httpd/session.h"
#include "server/load/reply.h"

/* What a link holds: the input that was not consumed, and then the next piece. */
struct feed {
    struct span source;
    size_t first_piece, other_pieces;
    char *memory;
    struct span held;
};

/* False at the end, when the memory is freed. */
static inline bool feed_next(struct feed *feed)
{
    char *old = feed->memory;
    size_t piece = MIN(feed->source.length, old ? feed->other_pieces : feed->first_piece);
    if (piece) {
        feed->memory = memory_new(feed->held.length + piece, 1);
        span_put(old ? span_put(feed->memory, feed->held) : feed->memory, (struct span){feed->source.at, piece});
        feed->held = (struct span){feed->memory, feed->held.length + piece};
        feed->source = span_after(feed->source, piece);
    }
    free(old);
    return piece > 0;
}

/* Adds the replies to OUT, as of the first second of 1970, until it holds MOST bytes. Says if the session ended. */
static inline bool feed_session(struct feed feed, size_t most, struct buffer *out)
{
    struct site site = {.identity = SPAN("token"), .second = -1};
    struct session session = {0};
    site_set_time(&site, 0);
    while (feed_next(&feed)) {
        for (bool waits = false; !waits && out->length < most;) {
            char room[2 * ANSWER_BYTES];
            struct exchange exchange = {.input = feed.held, .out = room, .out_end = room + sizeof room};
            waits = session_advance(&session, &site, &exchange);
            buffer_add(out, room, (size_t)(exchange.out - room));
            feed.held = exchange.input;
        }
    }
    buffer_truncate(out, MIN(out->length, most));
    return session.phase == SESSION_OVER && out->length < most;
}

/* Adds a letter for each verdict to OUT: Right, Status, Body or Malformed, and a dot where the server says it closes.
 * The input is followed by the end of the connection. */
static inline void feed_replies(struct feed feed, const struct expectation *expected, struct buffer *out)
{
    static const char letters[] = {
        [VERDICT_RIGHT] = 'R', [VERDICT_WRONG_STATUS] = 'S', [VERDICT_WRONG_BODY] = 'B', [VERDICT_MALFORMED] = 'M'};
    struct reply reply = {0};
    struct reply_memo memo = {0};
    bool over = false;
    while (feed_next(&feed)) {
        while (!over && feed.held.length) {
            bool repeats = reply_take_repeats(&reply, &memo, &feed.held, 1);
            enum verdict verdict = repeats ? VERDICT_RIGHT : reply_read(&reply, expected, &memo, &feed.held);
            if (verdict == VERDICT_PENDING)
                break;
            over = verdict == VERDICT_MALFORMED || reply.closes;
            buffer_printf(out, "%c%s", letters[verdict], over && verdict != VERDICT_MALFORMED ? "." : "");
        }
    }
    enum verdict last = over ? VERDICT_PENDING : reply_read_end(&reply, expected);
    if (last != VERDICT_PENDING)
        buffer_printf(out, "%c.", letters[last]);
}

#endif
