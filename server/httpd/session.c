#include "server/httpd/session.h"

#include <sys/param.h>

static void finish_reply(struct session *session)
{
    session->phase = session->answer.closes ? SESSION_OVER : SESSION_READING_HEAD;
}

static inline void reply(struct session *session, const struct site *site, struct exchange *exchange)
{
    exchange->out = answer_put(exchange->out, &session->answer, site);
    exchange->requests++;
    if (session->answer.filler_bytes && !session->answer.head_only)
        session->phase = SESSION_WRITING_FILLER;
    else
        finish_reply(session);
}

/* Each step returns false when it cannot go on without more input. */
static bool read_head(struct session *session, const struct site *site, struct exchange *exchange)
{
    struct http_head head;
    enum http_scan scan = exchange->input.length ? http_scan_request(exchange->input, &head) : HTTP_PARTIAL;
    if (scan == HTTP_PARTIAL)
        return false;
    if (scan == HTTP_MALFORMED) {
        session->answer = answer_refusal(head.status);
        reply(session, site, exchange);
        return true;
    }
    exchange->input = span_after(exchange->input, head.length);
    answer_choose(&session->answer, &head);
    session->body = body_after(&head);
    if (!body_continues(&session->body)) {
        reply(session, site, exchange);
        return true;
    }
    if (head.expects_continue)
        exchange->out = span_put(exchange->out, SPAN("HTTP/1.1 100 Continue\r\n\r\n"));
    session->phase = SESSION_SKIPPING_BODY;
    return true;
}

static bool skip_body(struct session *session, const struct site *site, struct exchange *exchange)
{
    while (exchange->input.length && body_continues(&session->body))
        body_take(&session->body, &exchange->input);
    if (body_continues(&session->body))
        return false;
    if (session->body.place == BODY_MALFORMED)
        session->answer = answer_refusal(400);
    reply(session, site, exchange);
    return true;
}

static void write_filler(struct session *session, struct exchange *exchange)
{
    size_t length = (size_t)MIN(session->answer.filler_bytes, (uint64_t)(exchange->out_end - exchange->out));
    memset(exchange->out, ANSWER_FILLER, length);
    exchange->out += length;
    session->answer.filler_bytes -= length;
    if (session->answer.filler_bytes == 0)
        finish_reply(session);
}

bool session_advance(struct session *session, const struct site *site, struct exchange *exchange)
{
    while (exchange->out_end - exchange->out >= ANSWER_BYTES) {
        switch (session->phase) {
        case SESSION_READING_HEAD:
            if (!read_head(session, site, exchange))
                return true;
            break;
        case SESSION_SKIPPING_BODY:
            if (!skip_body(session, site, exchange))
                return true;
            break;
        case SESSION_WRITING_FILLER:
            write_filler(session, exchange);
            break;
        case SESSION_OVER:
            return true;
        }
    }
    return false;
}
