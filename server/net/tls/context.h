/* What the files of this folder share. */
#ifndef SERVER_NET_TLS_CONTEXT_H
#define SERVER_NET_TLS_CONTEXT_H

#include <openssl/ssl.h>
#include <stdatomic.h>

#include "server/net/tls.h"

struct tls_context {
    const struct tls_settings *settings;
    SSL_CTX *ssl;
    BIO_METHOD *wire;
    _Atomic(X509 *) verified; /* the first certificate that a client found good */
};

/* How a session's OpenSSL reads and writes. */
BIO_METHOD *tls_wire_method(void);
/* Why the last call on SSL failed. Empties OpenSSL's queue of errors. */
int tls_take_failure(const SSL *ssl);

#endif
