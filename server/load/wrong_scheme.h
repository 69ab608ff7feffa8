/* A TLS port does not say why it turns plain requests away, so it is asked. */
#ifndef SERVER_LOAD_WRONG_SCHEME_H
#define SERVER_LOAD_WRONG_SCHEME_H

#include "server/net/system.h"

#define WRONG_SCHEME_CURE "the server speaks TLS on this port, so use https:// (load.scheme: https)"

/* Whether the server answers the start of a handshake with a TLS record. It takes a second at most. */
bool wrong_scheme_speaks_tls(const struct address *address);

#endif
