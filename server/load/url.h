/* http:// and https:// URLs, and the addresses that they lead to. */
#ifndef SERVER_LOAD_URL_H
#define SERVER_LOAD_URL_H

#include "base/arena.h"
#include "server/net/span.h"
#include "server/net/system.h"

struct url {
    const char *text;
    bool https;
    const char *authority; /* for the Host field */
    const char *host, *port;
    const char *target; /* the path and the query, with bytes that a request line cannot hold percent-encoded */
};

/* Fails with ERROR_INPUT. */
bool url_parse(const char *text, struct url *url, struct arena *arena, struct error *err);
/* TEXT as a `target`. */
const char *url_encode_target(struct arena *arena, struct span text);
/* Whether the host is an address, and no name. */
bool url_has_address(const struct url *url);
/* Gives at least one address. */
bool url_resolve(const struct url *url, struct address **addresses, size_t *count, struct arena *arena,
                 struct error *err);
/* Connects and waits. -1 with errno on failure. */
int url_connect(const struct address *address, uint64_t deadline_ns);
/* Of a host's addresses, the first that takes a connection, or else the first. */
bool url_choose_address(const struct url *url, uint64_t timeout_ns, struct address *address, struct error *err);

#endif
