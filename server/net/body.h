/* Walks through a message's body as it arrives. It keeps its place between calls, so no input need be held back. */
#ifndef SERVER_NET_BODY_H
#define SERVER_NET_BODY_H

#include "server/net/http.h"

enum body_place {
    BODY_DONE,
    BODY_MALFORMED,
    BODY_COUNTED,
    BODY_UNTIL_CLOSE,
    BODY_SIZE_START,
    BODY_SIZE,
    BODY_SIZE_BLANKS,
    BODY_EXTENSION,
    BODY_SIZE_LF,
    BODY_CHUNK,
    BODY_CHUNK_CR,
    BODY_CHUNK_LF,
    BODY_TRAILER_START,
    BODY_TRAILER,
    BODY_TRAILER_LF,
    BODY_LAST_LF,
};

struct body {
    enum body_place place;
    uint64_t left; /* of the counted body or the chunk */
};

static inline struct body body_after(const struct http_head *head)
{
    if (head->framing == HTTP_BY_LENGTH)
        return (struct body){head->content_length ? BODY_COUNTED : BODY_DONE, head->content_length};
    return (struct body){head->framing == HTTP_CHUNKED ? BODY_SIZE_START : BODY_UNTIL_CLOSE, 0};
}

/* Whether more of the body is to come. */
static inline bool body_continues(const struct body *body)
{
    return body->place != BODY_DONE && body->place != BODY_MALFORMED;
}

/* Takes framing from INPUT up to the next piece of content, and returns that piece, which may be empty. */
struct span body_take(struct body *body, struct span *input);

#endif
