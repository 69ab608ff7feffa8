#include "server/load/reply.h"

static enum verdict judge(const struct reply *reply, const struct expectation *expected)
{
    if (expected->status ? reply->status != expected->status : reply->status / 100 != 2)
        return VERDICT_WRONG_STATUS;
    if (expected->body.at && (reply->body_differs || reply->body_bytes != expected->body.length))
        return VERDICT_WRONG_BODY;
    return VERDICT_RIGHT;
}

/* Passes over interim replies, such as 100 Continue. */
static enum http_scan read_head(struct reply *reply, const struct expectation *expected, struct span *input)
{
    struct http_head head;
    do {
        enum http_scan scan = http_scan_reply(*input, expected->after_head, &head);
        if (scan != HTTP_COMPLETE)
            return scan;
        *input = span_after(*input, head.length);
    } while (head.status < 200 && head.status != 101);
    /* After 101 the connection no longer speaks HTTP. */
    *reply =
        (struct reply){.body = body_after(&head), .status = head.status, .closes = head.closes || head.status == 101};
    return HTTP_COMPLETE;
}

static void read_body(struct reply *reply, const struct expectation *expected, struct span *input)
{
    while (input->length && body_continues(&reply->body)) {
        struct span content = body_take(&reply->body, input);
        if (expected->body.at && !reply->body_differs)
            reply->body_differs = !span_starts(span_after(expected->body, (size_t)reply->body_bytes), content);
        reply->body_bytes += content.length;
    }
}

enum verdict reply_read(struct reply *reply, const struct expectation *expected, struct reply_memo *memo,
                        struct span *input)
{
    const char *start = input->at;
    bool from_start = !body_continues(&reply->body);
    enum http_scan scan = from_start ? read_head(reply, expected, input) : HTTP_COMPLETE;
    if (scan != HTTP_COMPLETE)
        return scan == HTTP_PARTIAL ? VERDICT_PENDING : VERDICT_MALFORMED;
    read_body(reply, expected, input);
    if (reply->body.place != BODY_DONE)
        return reply->body.place == BODY_MALFORMED ? VERDICT_MALFORMED : VERDICT_PENDING;
    enum verdict verdict = judge(reply, expected);
    struct span whole = span_between(start, input->at);
    if (verdict == VERDICT_RIGHT && from_start && !reply->closes && whole.length <= sizeof memo->bytes) {
        span_put(memo->bytes, whole);
        memo->length = whole.length;
    }
    return verdict;
}

enum verdict reply_read_end(struct reply *reply, const struct expectation *expected)
{
    if (reply->body.place != BODY_UNTIL_CLOSE)
        return VERDICT_PENDING;
    reply->body.place = BODY_DONE;
    return judge(reply, expected);
}
