#include "remote/ssh/agent.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* From draft-miller-ssh-agent. */
enum {
    LIST_REQUEST = 11,
    LIST_ANSWER = 12,
    SIGN_REQUEST = 13,
    SIGN_ANSWER = 14,
    FLAG_RSA_SHA256 = 2,
    FLAG_RSA_SHA512 = 4,
    MAX_ANSWER_BYTES = 256 * 1024,
};

static bool receive(int agent, const struct ssh_wait *wait, struct buffer *answer, struct error *err)
{
    for (;;) {
        struct wire whole = wire_of(answer);
        if (wire_take_string(&whole).length > 0)
            return true;
        if (!ssh_wait_for(wait, (struct pollfd){.fd = agent, .events = POLLIN}, err))
            return false;
        char chunk[4096];
        ssize_t length = read(agent, chunk, sizeof chunk);
        if (length <= 0 || answer->length > MAX_ANSWER_BYTES)
            return error_set(err, "its answer is broken");
        buffer_add(answer, chunk, (size_t)length);
    }
}

/* Sends REQUEST over a new connection. BODY points into ANSWER, past the type, which must be EXPECTED. */
static bool exchange(const char *socket_path, const struct ssh_wait *wait, struct wire request, unsigned char expected,
                     struct buffer *answer, struct wire *body, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", socket_path);
    struct buffer framed = {0};
    wire_add_string(&framed, request.bytes, request.length);
    int agent = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool ok = agent >= 0 && connect(agent, (struct sockaddr *)&address, sizeof address) == 0 &&
              send(agent, framed.data, framed.length, MSG_NOSIGNAL) == (ssize_t)framed.length;
    ok = ok ? receive(agent, wait, answer, err) : error_set(err, "%s", strerror(errno));
    close(agent);
    buffer_release(&framed);
    if (ok) {
        struct wire whole = wire_of(answer);
        *body = wire_take_string(&whole);
        ok = wire_equal(wire_take(body, 1), (struct wire){&expected, 1}) || error_set(err, "it refused");
    }
    return ok || error_wrap(err, "the agent at %s", socket_path);
}

bool agent_list(const char *socket_path, const struct ssh_wait *wait, struct arena *arena, struct agent_key **keys,
                size_t *count, struct error *err)
{
    static const unsigned char request = LIST_REQUEST;
    struct buffer answer = {0};
    struct wire body;
    bool ok = exchange(socket_path, wait, (struct wire){&request, 1}, LIST_ANSWER, &answer, &body, err);
    for (uint32_t left = ok ? wire_take_number(&body) : 0; left > 0 && body.length > 0; left--) {
        struct agent_key *key = ARENA_PUSH(arena, *keys, *count);
        key->blob = wire_copy(arena, wire_take_string(&body));
        key->comment = (const char *)wire_copy(arena, wire_take_string(&body)).bytes;
    }
    buffer_release(&answer);
    return ok;
}

bool agent_sign(const char *socket_path, const struct ssh_wait *wait, struct wire blob, struct wire algorithm,
                struct wire data, struct buffer *out, struct error *err)
{
    struct buffer request = {0}, answer = {0};
    buffer_add_char(&request, SIGN_REQUEST);
    wire_add_string(&request, blob.bytes, blob.length);
    wire_add_string(&request, data.bytes, data.length);
    wire_add_number(&request, wire_is(algorithm, "rsa-sha2-512")   ? FLAG_RSA_SHA512
                              : wire_is(algorithm, "rsa-sha2-256") ? FLAG_RSA_SHA256
                                                                   : 0);
    struct wire body;
    bool ok = exchange(socket_path, wait, wire_of(&request), SIGN_ANSWER, &answer, &body, err);
    if (ok) {
        struct wire named = wire_take_string(&body);
        wire_take_string(&named);
        struct wire signature = wire_take_string(&named);
        buffer_add(out, signature.bytes, signature.length);
    }
    buffer_release(&request);
    buffer_release(&answer);
    return ok;
}
