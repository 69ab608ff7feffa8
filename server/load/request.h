/* The request that the flags describe. */
#ifndef SERVER_LOAD_REQUEST_H
#define SERVER_LOAD_REQUEST_H

#include "server/load/url.h"
#include "server/net/flags.h"
#include "server/net/span.h"

struct request {
    struct span bytes; /* `length` bytes, once for each place in the pipeline */
    size_t length;
    bool repeatable; /* its method is idempotent, so it may be sent again if a kept connection closes under it */
};

/* Fails with ERROR_INPUT, and never quotes a field's value. */
bool request_build(const struct flags *flags, const struct url *url, size_t pipeline, struct request *request,
                   struct arena *arena, struct error *err);

#endif
