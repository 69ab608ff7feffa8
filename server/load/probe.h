/* Waits for a server to be ready. */
#ifndef SERVER_LOAD_PROBE_H
#define SERVER_LOAD_PROBE_H

#include "server/load/settings.h"

/* Gives the quickest of the handshakes, or fails at the timeout with the reason that says the most. */
bool probe_server(const struct load_settings *settings, uint64_t *rtt_ns, struct arena *arena, struct error *err);

#endif
