#include "remote/ssh/login.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "remote/ssh/agent.h"

struct login {
    struct transport *transport;
    const struct ssh_target *target;
    const struct ssh_wait *wait;
    struct arena arena;
    struct agent_key *agent_keys; /* the blob of one that was tried is emptied */
    size_t agent_key_count;
    struct buffer key_notes; /* what became of each key */
    const char *cure;        /* better than installing a key, or NULL */
    size_t refusals;
    bool over; /* logged in, or `err` says why nothing more can be tried */
    struct error *err;
};

/* One key to try. The agent signs if `key` is NULL. */
struct attempt {
    struct login *login;
    const char *label;
    struct wire blob;
    const struct ssh_key *key;
    struct error signing;
};

#define NOTE_KEY(login, format, ...) buffer_printf(&(login)->key_notes, "; " format, __VA_ARGS__)

/* libssh2 1.11 picks the RSA algorithm itself, and names it only in the data to sign (RFC 4252, section 7). */
static struct wire algorithm_in(struct wire data)
{
    wire_take_string(&data); /* session */
    wire_take(&data, 1);     /* message type */
    wire_take_string(&data); /* user */
    wire_take_string(&data); /* service */
    wire_take_string(&data); /* method */
    wire_take(&data, 1);     /* true */
    return wire_take_string(&data);
}

static int sign(LIBSSH2_SESSION *session, unsigned char **signature, size_t *length, const unsigned char *bytes,
                size_t count, void **context)
{
    (void)session;
    struct attempt *attempt = *context;
    const struct login *login = attempt->login;
    struct wire data = {bytes, count}, algorithm = algorithm_in(data);
    struct buffer out = {0};
    bool ok = attempt->key ? ssh_key_sign(attempt->key, algorithm, data, &out) ||
                                 error_set(&attempt->signing, "libcrypto cannot sign with it")
                           : agent_sign(login->target->agent, login->wait, attempt->blob, algorithm, data, &out,
                                        &attempt->signing);
    *signature = (unsigned char *)out.data; /* libssh2 frees it */
    *length = out.length;
    return ok ? 0 : -1;
}

/* libssh2 1.10 takes the signature's algorithm from the key's type, so for RSA with SHA-2 the type is renamed, which
 * OpenSSH accepts. */
static struct wire blob_to_offer(struct arena *arena, struct wire blob)
{
    struct wire numbers = blob;
    if (!wire_is(wire_take_string(&numbers), "ssh-rsa") || libssh2_version(0x010b00))
        return blob;
    struct buffer renamed = {0};
    wire_add_text(&renamed, "rsa-sha2-256");
    buffer_add(&renamed, numbers.bytes, numbers.length);
    blob = wire_copy(arena, wire_of(&renamed));
    buffer_release(&renamed);
    return blob;
}

/* Asking for the methods may itself be enough to log in, as with Tailscale's SSH. */
static bool check_methods(struct transport *transport, const char *user, const struct ssh_wait *wait, struct error *err)
{
    const char *methods;
    while (!(methods = libssh2_userauth_list(transport->session, user, (unsigned)strlen(user)))) {
        if (libssh2_userauth_authenticated(transport->session))
            return true;
        if (libssh2_session_last_errno(transport->session) != LIBSSH2_ERROR_EAGAIN)
            return transport_error(transport, err);
        if (!transport_await(transport, wait, err))
            return false;
    }
    return strstr(methods, "publickey") ||
           error_set(err,
                     "it asks '%s' for '%s', and perfexp logs in with a key alone; set 'PubkeyAuthentication yes' and "
                     "'AuthenticationMethods publickey' in "
                     "its /etc/ssh/sshd_config",
                     user, methods);
}

static bool is_supported(struct login *login, const struct attempt *attempt)
{
    const char *type = ssh_key_type(&login->arena, attempt->blob);
    const char *kind = text_starts(type, "sk-") ? "a FIDO key" : strstr(type, "-cert-") ? "a certificate" : NULL;
    if (kind)
        NOTE_KEY(login, "%s is %s, which perfexp cannot use through libssh2", attempt->label, kind);
    return !kind;
}

static void try(struct login *login, struct attempt *attempt)
{
    if (!is_supported(login, attempt))
        return;
    LIBSSH2_SESSION *session = login->transport->session;
    const char *user = login->target->user;
    struct wire blob = blob_to_offer(&login->arena, attempt->blob);
    void *context = attempt;
    attempt->login = login;
    int code;
    do
        code = libssh2_userauth_publickey(session, user, blob.bytes, blob.length, sign, &context);
    while (code == LIBSSH2_ERROR_EAGAIN && transport_await(login->transport, login->wait, login->err));
    login->over = code == 0 || code == LIBSSH2_ERROR_EAGAIN;
    if (login->over)
        return;
    if (*attempt->signing.message)
        NOTE_KEY(login, "%s: %s", attempt->label, attempt->signing.message);
    else
        NOTE_KEY(login, "%s was refused", attempt->label);
    login->refusals++;
    /* libssh2 has one code for a bad signature, a host that has hung up and one that wants a second factor. */
    if (code != LIBSSH2_ERROR_AUTHENTICATION_FAILED)
        login->over = !check_methods(login->transport, user, login->wait, login->err);
}

static void try_agent_key(struct login *login, struct agent_key *key, const char *label)
{
    struct wire blob = key->blob;
    key->blob.length = 0;
    try(login, &(struct attempt){.label = label, .blob = blob});
}

/* The agent's copy of the key in PATH, or NULL. A locked PEM file shows its public half only in the .pub beside it. */
static struct agent_key *in_agent(struct login *login, const char *path, struct wire blob)
{
    struct ssh_key beside;
    struct error ignored;
    if (!blob.length && ssh_key_read(&beside, &login->arena, arena_printf(&login->arena, "%s.pub", path), &ignored)) {
        blob = beside.blob;
        ssh_key_release(&beside);
    }
    for (size_t i = 0; blob.length && i < login->agent_key_count; i++)
        if (wire_equal(login->agent_keys[i].blob, blob))
            return &login->agent_keys[i];
    return NULL;
}

static void try_file(struct login *login, const char *path)
{
    struct ssh_key key;
    struct error why;
    if (!ssh_key_read(&key, &login->arena, path, &why)) {
        /* ssh lists its default files whether or not they exist. */
        if (access(path, F_OK) == 0 || login->target->identities.count == 1)
            NOTE_KEY(login, "%s", why.message);
        return;
    }
    struct agent_key *held = in_agent(login, path, key.blob);
    if (held) {
        try_agent_key(login, held, path);
    } else if (key.public_only) {
        NOTE_KEY(login, "%s is only a public key, and no agent holds its other half", path);
    } else if (key.locked) {
        NOTE_KEY(login, "%s needs its passphrase", path);
        login->cure =
            arena_printf(&login->arena, "give it to an agent: %sssh-add %s",
                         login->target->agent ? "" : "eval \"$(ssh-agent)\" && ", shell_quote(&login->arena, path));
    } else {
        try(login, &(struct attempt){.label = path, .blob = key.blob, .key = &key});
    }
    if (access(arena_printf(&login->arena, "%s-cert.pub", path), F_OK) == 0)
        NOTE_KEY(login, "%s-cert.pub is a certificate, which perfexp cannot use through libssh2", path);
    ssh_key_release(&key);
}

static void try_users_keys(struct login *login)
{
    const struct ssh_target *target = login->target;
    struct error why;
    if (target->agent &&
        !agent_list(target->agent, login->wait, &login->arena, &login->agent_keys, &login->agent_key_count, &why))
        NOTE_KEY(login, "%s", why.message);
    for (size_t i = 0; i < target->identities.count && !login->over; i++)
        try_file(login, target->identities.items[i]);
    for (size_t i = 0; i < login->agent_key_count && !login->over && !target->identities_only; i++) {
        struct agent_key *key = &login->agent_keys[i];
        if (key->blob.length)
            try_agent_key(login, key, arena_printf(&login->arena, "the agent's key '%s'", key->comment));
    }
}

static bool explain(struct login *login, struct error *err)
{
    const struct ssh_target *target = login->target;
    const char *key_notes =
        login->key_notes.length ? login->key_notes.data + 2 : "there is no key file and no key in an agent";
    bool cut_off = login->over; /* as sshd does after MaxAuthTries */
    error_fill(err, ERROR_FAILED, "cannot log in as '%s': %s", target->user, key_notes);
    if (target->key)
        return false;
    if (login->cure)
        return error_cure(err, "%s", login->cure);
    if (cut_off)
        return error_cure(err, "the host then hung up, so name the right key with 'identity:' in the test bed");
    return error_cure(err, "name the right key with 'identity:' in the test bed, or install one: %sssh-copy-id%s %s",
                      login->refusals ? "" : "ssh-keygen -t ed25519 && ", target->options,
                      shell_quote(&login->arena, target->typed));
}

bool login_with_keys(struct transport *transport, const struct ssh_target *target, const struct ssh_wait *wait,
                     struct error *err)
{
    struct login login = {.transport = transport, .target = target, .wait = wait, .err = err};
    if (target->key)
        try(&login, &(struct attempt){.label = "perfexp's key", .blob = target->key->blob, .key = target->key});
    else
        try_users_keys(&login);
    /* Asked last, and only if need be, since libssh2 leaks one answer when it gets another. */
    if (!login.over)
        login.over = !check_methods(transport, target->user, wait, err);
    bool ok = libssh2_userauth_authenticated(transport->session);
    if (!ok && (!login.over || (login.refusals && err->kind == ERROR_HOST_LOST)))
        explain(&login, err);
    buffer_release(&login.key_notes);
    arena_release(&login.arena);
    return ok;
}
