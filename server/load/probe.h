/* Finding out whether a server is ready, and how far away it is. */
#ifndef SERVER_LOAD_PROBE_H
#define SERVER_LOAD_PROBE_H

#include "server/load/settings.h"

struct probe_result {
    uint64_t rtt_ns; /* the quickest TCP handshake of the attempts that succeeded */
    struct tls_facts tls;
};

/* Retries until the server is ready or the timeout is over. It gives up at once on what waiting does not cure: a
 * certificate that is refused, or the wrong one of http and https. */
bool probe_server(const struct load_settings *settings, struct probe_result *result, struct arena *arena,
                  struct error *err);

#endif
