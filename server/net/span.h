/* A view of bytes that something else owns. */
#ifndef SERVER_NET_SPAN_H
#define SERVER_NET_SPAN_H

#include <stdbool.h>
#include <string.h>

struct span {
    const char *at;
    size_t length;
};

/* For string literals: the first in initialisers, the second in expressions. */
#define SPAN_INIT(literal)           \
    {                                \
        literal, sizeof(literal) - 1 \
    }
#define SPAN(literal) ((struct span)SPAN_INIT(literal))

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline struct span span_between(const char *from, const char *to)
{
    return (struct span){from, (size_t)(to - from)};
}

static inline struct span span_after(struct span span, size_t count)
{
    return (struct span){span.at + count, span.length - count};
}

static inline bool span_starts(struct span span, struct span prefix)
{
    return span.length >= prefix.length && memcmp(span.at, prefix.at, prefix.length) == 0;
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.length == b.length && span_starts(a, b);
}

/* Returns the end of the copy. */
static inline char *span_put(char *out, struct span span)
{
    memcpy(out, span.at, span.length);
    return out + span.length;
}

#endif
