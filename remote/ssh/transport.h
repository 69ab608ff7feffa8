/* The bytes under a libssh2 session: a TCP socket, a proxy program or a test bed's own socket.
 *
 * libssh2 never touches the socket. It writes to a queue that always has room, because after a short write it allows
 * no call but the same one again, on any channel. It reads only what transport_exchange fetched, so once every channel
 * has been read, nothing is left hidden inside it and poll can be trusted. */
#ifndef REMOTE_SSH_TRANSPORT_H
#define REMOTE_SSH_TRANSPORT_H

#include <libssh2.h>

#include "remote/ssh/target.h"
#include "remote/ssh/wait.h"

struct transport {
    LIBSSH2_SESSION *session;
    int socket;
    pid_t proxy;      /* or 0 */
    int proxy_errors; /* its error output */
    struct buffer outbound, inbound;
    size_t inbound_read;
    bool closing;
};

/* Connects and makes the session, without its handshake. Call transport_close either way; it must not move. */
bool transport_open(struct transport *transport, const struct ssh_target *target, const struct ssh_wait *wait,
                    struct error *err);
void transport_close(struct transport *transport);
/* These do not block. A broken connection is ERROR_HOST_LOST. */
bool transport_flush(struct transport *transport, struct error *err);
bool transport_exchange(struct transport *transport, struct error *err);
struct pollfd transport_pollfd(const struct transport *transport);
/* What to do after LIBSSH2_ERROR_EAGAIN, before making the same call again. */
bool transport_await(struct transport *transport, const struct ssh_wait *wait, struct error *err);
/* Fails with ERROR_HOST_LOST and libssh2's last error. */
bool transport_error(const struct transport *transport, struct error *err);

#endif
