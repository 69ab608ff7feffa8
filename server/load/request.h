/* One kind of request, as flags describe it, and what makes its answer right. */
#ifndef SERVER_LOAD_REQUEST_H
#define SERVER_LOAD_REQUEST_H

#include "server/load/reply.h"
#include "server/load/url.h"
#include "server/net/flags.h"

struct request {
    const char *name; /* of its entry in a mix, or NULL */
    double weight;

    /* On the wire these follow each other, with an empty line before the body. */
    struct span method; /* with its space */
    struct span *targets;
    size_t target_count; /* they take turns */
    struct span fields;  /* from the space before the version */
    struct span body;

    struct span bytes; /* the whole of it with the first target: `length` bytes, once for each copy */
    size_t length;
    bool repeatable; /* its method is idempotent, so it may be sent again if a kept connection closes under it */
    struct expectation expected;
};

struct request_defaults {
    const char *host, *target;
    size_t copies;
    uint64_t seed; /* of the order of the targets */
};

/* Fails with ERROR_INPUT, and never quotes a field's value. */
bool request_build(const struct flags *flags, const struct request_defaults *defaults, struct request *request,
                   struct arena *arena, struct error *err);

#endif
