#include "server/httpd/listeners.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/httpd/steering.h"
#include "server/net/system.h"

static bool has_ipv6(void)
{
    int fd = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return fd >= 0 && close(fd) == 0;
}

static bool find_address(const struct server_settings *settings, struct address *address, struct error *err)
{
    const char *host = settings->address;
    if (!host)
        host = has_ipv6() ? "::" : "0.0.0.0";
    char port[8];
    snprintf(port, sizeof port, "%u", settings->port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(host, port, &hints, &found) != 0)
        return error_input(err, "--address cannot be '%s'; give an IPv4 or IPv6 address of this host", host);
    address->length = found->ai_addrlen;
    memcpy(&address->storage, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

static bool set_option(int fd, int level, int option, int value)
{
    return setsockopt(fd, level, option, &value, sizeof value) == 0;
}

/* The first socket binds without SO_REUSEPORT, so that it collides with a holder that has it too, such as a server
 * left over from another trial. That one would otherwise take a share of the connections without a word. ADDRESS gets
 * the port that was bound. */
static bool open_listener(struct address *address, bool first, int *listener)
{
    struct sockaddr *name = (struct sockaddr *)&address->storage;
    int fd = *listener = socket(name->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return fd >= 0 && set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) && set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1) &&
           (name->sa_family != AF_INET6 || set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
           set_option(fd, SOL_SOCKET, SO_REUSEPORT, !first) && bind(fd, name, address->length) == 0 &&
           set_option(fd, SOL_SOCKET, SO_REUSEPORT, 1) && listen(fd, INT_MAX) == 0 &&
           getsockname(fd, name, &address->length) == 0;
}

static uint16_t port_of(const struct address *address)
{
    const void *name = &address->storage;
    return ntohs(address->storage.ss_family == AF_INET6 ? ((const struct sockaddr_in6 *)name)->sin6_port
                                                        : ((const struct sockaddr_in *)name)->sin_port);
}

bool listeners_open(const struct server_settings *settings, int *fds, uint16_t *port, struct error *err)
{
    struct address address;
    if (!find_address(settings, &address, err))
        return false;
    /* Steering counts the group's members in the order in which they listened. */
    for (size_t i = 0; i < settings->workers; i++) {
        if (open_listener(&address, i == 0, &fds[i]))
            continue;
        if (errno == EADDRINUSE)
            return error_set(err, "port %u is already in use; stop what holds it (ss -ltnp shows it) or choose another",
                             settings->port);
        return error_set(err, "cannot listen on port %u: %s", settings->port, strerror(errno));
    }
    *port = port_of(&address);
    return !settings->steer || steering_attach(fds[0], &settings->cpus, settings->workers, err);
}

void listeners_shut(const int *fds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        shutdown(fds[i], SHUT_RDWR);
}
