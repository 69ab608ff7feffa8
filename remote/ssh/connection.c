#include "remote/ssh/connection.h"

#include <signal.h>
#include <stdlib.h>

#include "base/fault.h"
#include "base/file.h"
#include "base/text.h"
#include "remote/ssh/known_hosts.h"
#include "remote/ssh/login.h"

enum {
    KEEPALIVE_S = 15,
    MAX_LOG_BYTES = 1024 * 1024,
};

struct ssh_channel {
    struct ssh_connection *connection;
    LIBSSH2_CHANNEL *handle;
    bool closed; /* by us; it is freed once the host agrees */
    struct ssh_channel *next;
};

struct ssh_connection {
    struct transport transport;
    struct ssh_channel *channels;
};

static bool shake_hands(struct transport *transport, const struct known_hosts *known, const struct ssh_wait *wait,
                        struct error *err)
{
    libssh2_session_method_pref(transport->session, LIBSSH2_METHOD_HOSTKEY, known_hosts_algorithms(known));
    int code;
    while ((code = libssh2_session_handshake(transport->session, transport->socket)) == LIBSSH2_ERROR_EAGAIN) {
        if (transport_await(transport, wait, err))
            continue;
        /* libssh2 frees the keys of an exchange only when it sees the exchange fail. */
        transport->closing = true;
        libssh2_session_handshake(transport->session, transport->socket);
        return error_wrap(err, "no SSH handshake");
    }
    if (code == LIBSSH2_ERROR_KEX_FAILURE)
        return error_set(err,
                         "it shares no algorithm with libssh2 %s; in its /etc/ssh/sshd_config allow the key exchange "
                         "curve25519-sha256, the cipher aes256-ctr and the MAC hmac-sha2-256, and give it an Ed25519 "
                         "host key (sudo ssh-keygen -A), or build perfexp with a newer libssh2",
                         libssh2_version(0));
    if (code)
        return transport_error(transport, err);
    size_t length = 0;
    const char *key = libssh2_session_hostkey(transport->session, &length, NULL);
    return known_hosts_check(known, (struct wire){(const unsigned char *)key, length}, err);
}

static void add_advice(const struct ssh_target *target, struct arena *arena, struct error *err)
{
    struct buffer log = {0};
    struct error ignored;
    if (target->log && file_read(target->log, MAX_LOG_BYTES, &log, &ignored) && log.length)
        error_suffix(err, "its log ends: %s", text_last_words(arena, buffer_text(&log)));
    else if (!target->key && err->kind == ERROR_HOST_LOST)
        error_suffix(err, "see that it is up and that its firewall lets this machine in, with: %s true",
                     ssh_target_command(target, arena, ""));
    buffer_release(&log);
}

bool ssh_connect(const struct ssh_target *target, const struct ssh_wait *wait, struct ssh_connection **connection,
                 struct error *err)
{
    if (fault_due("ssh"))
        return error_as(err, ERROR_HOST_LOST, "injected fault");
    struct arena arena = {0};
    struct known_hosts known;
    if (!known_hosts_load(&known, &arena, target, err)) {
        arena_release(&arena);
        return false;
    }
    struct ssh_connection *made = memory_new(1, sizeof *made);
    bool ok = transport_open(&made->transport, target, wait, err) && shake_hands(&made->transport, &known, wait, err) &&
              login_with_keys(&made->transport, target, wait, err);
    if (ok) {
        /* No reply is asked for, since libssh2 would keep every one. TCP notices that they go unacknowledged. */
        libssh2_keepalive_config(made->transport.session, 0, KEEPALIVE_S);
        *connection = made;
    } else {
        ssh_disconnect(made);
        if (err->kind != ERROR_INTERRUPTED)
            add_advice(target, &arena, err);
    }
    arena_release(&arena);
    return ok;
}

void ssh_disconnect(struct ssh_connection *connection)
{
    struct transport *transport = &connection->transport;
    struct error ignored;
    if (transport->session && libssh2_userauth_authenticated(transport->session)) {
        libssh2_session_disconnect(transport->session, "perfexp is done");
        transport_flush(transport, &ignored);
    }
    transport_close(transport);
    for (struct ssh_channel *channel = connection->channels, *next; channel; channel = next) {
        next = channel->next;
        free(channel);
    }
    free(connection);
}

static void free_closed_channels(struct ssh_connection *connection)
{
    for (struct ssh_channel **place = &connection->channels, *channel; (channel = *place);) {
        if (channel->closed && libssh2_channel_free(channel->handle) != LIBSSH2_ERROR_EAGAIN) {
            *place = channel->next;
            free(channel);
        } else {
            place = &channel->next;
        }
    }
}

bool ssh_receive(struct ssh_connection *connection, struct error *err)
{
    return transport_exchange(&connection->transport, err);
}

bool ssh_send(struct ssh_connection *connection, struct error *err)
{
    free_closed_channels(connection);
    libssh2_keepalive_send(connection->transport.session, NULL);
    return transport_flush(&connection->transport, err);
}

struct pollfd ssh_pollfd(const struct ssh_connection *connection)
{
    return transport_pollfd(&connection->transport);
}

static bool open_handle(struct transport *transport, const struct ssh_wait *wait, LIBSSH2_CHANNEL **handle,
                        struct error *err)
{
    while (!(*handle = libssh2_channel_open_session(transport->session))) {
        int code = libssh2_session_last_errno(transport->session);
        if (code == LIBSSH2_ERROR_CHANNEL_FAILURE)
            return error_set(err, "sshd refused one more session; set 'MaxSessions 10' in its /etc/ssh/sshd_config");
        if (code != LIBSSH2_ERROR_EAGAIN)
            return transport_error(transport, err);
        if (!transport_await(transport, wait, err))
            return false;
    }
    return true;
}

bool ssh_channel_open(struct ssh_connection *connection, const char *command, const struct ssh_wait *wait,
                      struct ssh_channel **channel, struct error *err)
{
    struct transport *transport = &connection->transport;
    LIBSSH2_CHANNEL *handle;
    if (!open_handle(transport, wait, &handle, err))
        return false;
    struct ssh_channel *made = memory_new(1, sizeof *made);
    *made =
        (struct ssh_channel){.connection = connection, .handle = handle, .closed = true, .next = connection->channels};
    connection->channels = made;
    int code;
    while ((code = libssh2_channel_exec(handle, command)) == LIBSSH2_ERROR_EAGAIN)
        if (!transport_await(transport, wait, err))
            return false;
    if (code == LIBSSH2_ERROR_CHANNEL_REQUEST_DENIED)
        return error_set(err, "sshd does not let this account run commands");
    if (code)
        return transport_error(transport, err);
    made->closed = false;
    *channel = made;
    return true;
}

bool ssh_channel_write(struct ssh_channel *channel, struct buffer *input, struct error *err)
{
    size_t written = 0;
    ssize_t step = 0;
    while (written < input->length &&
           (step = libssh2_channel_write(channel->handle, input->data + written, input->length - written)) > 0)
        written += (size_t)step;
    if (step == LIBSSH2_ERROR_CHANNEL_CLOSED)
        written = input->length;
    else if (step < 0 && step != LIBSSH2_ERROR_EAGAIN)
        return transport_error(&channel->connection->transport, err);
    buffer_consume(input, written);
    return true;
}

bool ssh_channel_end_input(struct ssh_channel *channel)
{
    return libssh2_channel_send_eof(channel->handle) != LIBSSH2_ERROR_EAGAIN;
}

bool ssh_channel_read(struct ssh_channel *channel, int stream, char *bytes, size_t *length, struct error *err)
{
    ssize_t got = libssh2_channel_read_ex(channel->handle, stream, bytes, *length);
    *length = got > 0 ? (size_t)got : 0;
    return got >= 0 || got == LIBSSH2_ERROR_EAGAIN || transport_error(&channel->connection->transport, err);
}

static int status_of_signal(const char *name)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"HUP", SIGHUP},   {"INT", SIGINT},   {"QUIT", SIGQUIT}, {"ABRT", SIGABRT},
                   {"KILL", SIGKILL}, {"SEGV", SIGSEGV}, {"PIPE", SIGPIPE}, {"TERM", SIGTERM}};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (text_equal(signals[i].name, name))
            return 128 + signals[i].number;
    return 255;
}

bool ssh_channel_ended(struct ssh_channel *channel, int *status)
{
    /* The status may come after the end of the output, but always before the host closes the channel. */
    if (libssh2_channel_eof(channel->handle) != 1 || libssh2_channel_wait_closed(channel->handle) != 0)
        return false;
    char *signal_name = NULL;
    libssh2_channel_get_exit_signal(channel->handle, &signal_name, NULL, NULL, NULL, NULL, NULL);
    *status = signal_name ? status_of_signal(signal_name) : libssh2_channel_get_exit_status(channel->handle);
    free(signal_name);
    return true;
}

void ssh_channel_close(struct ssh_channel *channel)
{
    channel->closed = true;
    free_closed_channels(channel->connection);
}
