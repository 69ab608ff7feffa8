#include "remote/ssh/transport.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"

#if LIBSSH2_VERSION_NUM >= 0x010b01
#define SET_CALLBACK(session, type, function) \
    libssh2_session_callback_set2(session, type, (libssh2_cb_generic *)(function))
#else
#define SET_CALLBACK(session, type, function) libssh2_session_callback_set(session, type, (void *)(function))
#endif

enum {
    UNACKNOWLEDGED_MS = 60 * 1000, /* after which a connection is dead: longer than a NIC takes to reset */
    READ_BYTES = 64 * 1024,
};

static bool connect_to(const struct addrinfo *address, const struct ssh_wait *wait, int *connected, struct error *err)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), cause = 0;
    if (descriptor < 0)
        return error_as(err, ERROR_HOST_LOST, "%s", strerror(errno));
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){UNACKNOWLEDGED_MS}, sizeof(int));
    if (connect(descriptor, address->ai_addr, address->ai_addrlen) != 0)
        cause = errno;
    if (cause == EINPROGRESS && ssh_wait_for(wait, (struct pollfd){.fd = descriptor, .events = POLLOUT}, err))
        getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    if (cause == 0) {
        *connected = descriptor;
        return true;
    }
    close(descriptor);
    return cause != EINPROGRESS && error_as(err, ERROR_HOST_LOST, "%s", strerror(cause));
}

static bool dial_tcp(const struct ssh_target *target, const struct ssh_wait *wait, int *connected, struct error *err)
{
    char port[8];
    snprintf(port, sizeof port, "%d", target->port);
    struct addrinfo hints = {.ai_family = target->family, .ai_socktype = SOCK_STREAM}, *addresses;
    int cause = getaddrinfo(target->hostname, port, &hints, &addresses);
    if (cause)
        return error_as(err, ERROR_HOST_LOST, "cannot resolve '%s': %s", target->hostname, gai_strerror(cause));
    bool ok = false;
    for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
        /* An address that never answers must leave time for the next. */
        struct ssh_wait share = *wait;
        if (address->ai_next)
            share.timeout_s = (clock_now_s() - wait->start_s + wait->timeout_s) / 2;
        ok = connect_to(address, &share, connected, err);
        if (ok || err->kind == ERROR_INTERRUPTED)
            break;
    }
    freeaddrinfo(addresses);
    return ok || error_wrap(err, "cannot connect to %s port %d", target->hostname, target->port);
}

static bool dial_proxy(struct transport *transport, const struct ssh_target *target, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(err, "cannot make a socket: %s", strerror(errno));
    transport->socket = ends[0];
    bool ok = child_scratch_file(&transport->proxy_errors, err) &&
              child_start(target->proxy, ends[1], ends[1], transport->proxy_errors, &transport->proxy, err);
    close(ends[1]);
    return ok;
}

static ssize_t queue_bytes(libssh2_socket_t socket, const void *bytes, size_t length, int flags, void **context)
{
    (void)socket, (void)flags;
    struct transport *transport = *context;
    buffer_add(&transport->outbound, bytes, length);
    return (ssize_t)length;
}

static ssize_t take_bytes(libssh2_socket_t socket, void *bytes, size_t room, int flags, void **context)
{
    (void)socket, (void)flags;
    struct transport *transport = *context;
    size_t length = MIN(room, transport->inbound.length - transport->inbound_read);
    if (transport->closing || length == 0)
        return transport->closing ? -ECONNRESET : -EAGAIN;
    memcpy(bytes, transport->inbound.data + transport->inbound_read, length);
    transport->inbound_read += length;
    return (ssize_t)length;
}

bool transport_open(struct transport *transport, const struct ssh_target *target, const struct ssh_wait *wait,
                    struct error *err)
{
    *transport = (struct transport){.socket = -1, .proxy_errors = -1};
    bool connected = target->dial    ? target->dial(target->context, &transport->socket, err)
                     : target->proxy ? dial_proxy(transport, target, err)
                                     : dial_tcp(target, wait, &transport->socket, err);
    if (!connected)
        return false;
    transport->session = libssh2_session_init_ex(NULL, NULL, NULL, transport);
    if (!transport->session)
        memory_exhausted();
    libssh2_session_set_blocking(transport->session, 0);
    SET_CALLBACK(transport->session, LIBSSH2_CALLBACK_SEND, queue_bytes);
    SET_CALLBACK(transport->session, LIBSSH2_CALLBACK_RECV, take_bytes);
    return true;
}

void transport_close(struct transport *transport)
{
    transport->closing = true; /* libssh2 then waits for no answer to what it closes */
    if (transport->session)
        libssh2_session_free(transport->session);
    close(transport->socket);
    close(transport->proxy_errors);
    if (transport->proxy > 0)
        child_stop(transport->proxy);
    buffer_release(&transport->outbound);
    buffer_release(&transport->inbound);
}

static bool broken(const struct transport *transport, int cause, struct error *err)
{
    struct arena arena = {0};
    struct buffer said = {0};
    child_read_scratch(transport->proxy_errors, &said);
    if (said.length)
        error_fill(err, ERROR_HOST_LOST, "the jump host or proxy said: %s",
                   text_last_words(&arena, buffer_text(&said)));
    else
        error_fill(err, ERROR_HOST_LOST, "%s", cause ? strerror(cause) : "the other end closed the connection");
    buffer_release(&said);
    arena_release(&arena);
    return false;
}

bool transport_flush(struct transport *transport, struct error *err)
{
    struct buffer *queue = &transport->outbound;
    if (queue->length == 0)
        return true;
    ssize_t sent = send(transport->socket, queue->data, queue->length, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR || broken(transport, errno, err);
    buffer_consume(queue, (size_t)sent);
    return true;
}

bool transport_exchange(struct transport *transport, struct error *err)
{
    if (!transport_flush(transport, err))
        return false;
    char chunk[READ_BYTES];
    ssize_t length = recv(transport->socket, chunk, sizeof chunk, MSG_DONTWAIT);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (length <= 0)
        return broken(transport, length < 0 ? errno : 0, err);
    buffer_consume(&transport->inbound, transport->inbound_read);
    transport->inbound_read = 0;
    buffer_add(&transport->inbound, chunk, (size_t)length);
    return true;
}

struct pollfd transport_pollfd(const struct transport *transport)
{
    return (struct pollfd){.fd = transport->socket, .events = transport->outbound.length ? POLLIN | POLLOUT : POLLIN};
}

bool transport_await(struct transport *transport, const struct ssh_wait *wait, struct error *err)
{
    return transport_flush(transport, err) && ssh_wait_for(wait, transport_pollfd(transport), err) &&
           transport_exchange(transport, err);
}

bool transport_error(const struct transport *transport, struct error *err)
{
    char *message;
    int code = libssh2_session_last_error(transport->session, &message, NULL, 0);
    if (code == LIBSSH2_ERROR_SOCKET_DISCONNECT)
        return error_as(err, ERROR_HOST_LOST, "the other end closed the connection");
    return error_as(err, ERROR_HOST_LOST, "libssh2: %s (%d)", message, code);
}
