#include "server/load/url.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

#include "base/buffer.h"
#include "server/net/http.h"

const char *url_encode_target(struct arena *arena, struct span text)
{
    struct buffer target = {0};
    if (!span_starts(text, SPAN("/")))
        buffer_add_char(&target, '/');
    for (size_t i = 0; i < text.length && text.at[i] != '#'; i++) {
        unsigned char byte = (unsigned char)text.at[i];
        if (byte <= ' ' || byte >= 0x7f)
            buffer_printf(&target, "%%%02X", byte);
        else
            buffer_add_char(&target, text.at[i]);
    }
    return buffer_finish(&target, arena);
}

bool url_has_address(const struct url *url)
{
    return strchr(url->host, ':') || inet_pton(AF_INET, url->host, &(struct in_addr){0}) == 1;
}

static bool split_authority(struct url *url, struct arena *arena)
{
    const char *authority = url->authority;
    bool bracketed = *authority == '[';
    size_t length = strcspn(authority + bracketed, bracketed ? "]" : ":");
    const char *rest = authority + bracketed + length;
    url->host = arena_copy(arena, authority + bracketed, length);
    if (length == 0 || strpbrk(url->host, "@ \t\r\n") || (bracketed && *rest++ != ']') || (*rest && *rest != ':'))
        return false;
    url->port = *rest ? rest + 1 : url->https ? "443" : "80";
    uint64_t port;
    return http_parse_decimal(span_of(url->port), &port) && port >= 1 && port <= 65535;
}

bool url_parse(const char *text, struct url *url, struct arena *arena, struct error *err)
{
    bool https = strncasecmp(text, "https", strlen("https")) == 0;
    const char *scheme = https ? "https://" : "http://";
    if (strncasecmp(text, scheme, strlen(scheme)) == 0) {
        const char *authority = text + strlen(scheme);
        size_t length = strcspn(authority, "/?#");
        *url = (struct url){
            .text = text,
            .https = https,
            .authority = arena_copy(arena, authority, length),
            .target = url_encode_target(arena, span_of(authority + length)),
        };
        if (split_authority(url, arena))
            return true;
    }
    return error_input(
        err, "'%s' is not a URL; write http://HOST:PORT/PATH or https://..., with an IPv6 address in brackets", text);
}

bool url_resolve(const struct url *url, struct address **addresses, size_t *count, struct arena *arena,
                 struct error *err)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *found;
    int result = getaddrinfo(url->host, url->port, &hints, &found);
    if (result != 0)
        return error_set(err, "cannot resolve '%s': %s", url->host, gai_strerror(result));
    *addresses = NULL;
    *count = 0;
    const struct addrinfo *entry = found;
    do {
        struct address *address = ARENA_PUSH(arena, *addresses, *count);
        address->length = entry->ai_addrlen;
        memcpy(&address->storage, entry->ai_addr, entry->ai_addrlen);
    } while ((entry = entry->ai_next));
    freeaddrinfo(found);
    return true;
}

int url_connect(const struct address *address, uint64_t deadline_ns)
{
    int fd = system_connect(address);
    if (fd < 0)
        return -1;
    int cause = system_await(fd, POLLOUT, deadline_ns) ? system_connect_result(fd) : ETIMEDOUT;
    if (cause == 0)
        return fd;
    close(fd);
    errno = cause;
    return -1;
}

bool url_choose_address(const struct url *url, uint64_t timeout_ns, struct address *address, struct error *err)
{
    struct arena arena = {0};
    struct address *addresses;
    size_t count;
    if (!url_resolve(url, &addresses, &count, &arena, err))
        return false;
    *address = addresses[0];
    for (size_t i = 0; i < count && count > 1; i++) {
        int fd = url_connect(&addresses[i], system_now_ns() + timeout_ns);
        if (fd >= 0) {
            close(fd);
            *address = addresses[i];
            break;
        }
    }
    arena_release(&arena);
    return true;
}
