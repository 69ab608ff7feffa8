#include <openssl/ec.h>
#include <openssl/err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "server/net/tls/context.h"

struct tls_session {
    SSL *ssl;
    struct span in; /* during tls_read */
    struct buffer *out;
    int failure;
    bool secured, offloads;
};

static int wire_read(BIO *bio, char *bytes, size_t room, size_t *count)
{
    struct tls_session *session = BIO_get_data(bio);
    *count = MIN(room, session->in.length);
    if (*count == 0) {
        BIO_set_retry_read(bio);
        return 0;
    }
    memcpy(bytes, session->in.at, *count);
    session->in = span_after(session->in, *count);
    return 1;
}

static int wire_write(BIO *bio, const char *bytes, size_t length, size_t *count)
{
    const struct tls_session *session = BIO_get_data(bio);
    buffer_add(session->out, bytes, length);
    *count = length;
    return 1;
}

static long wire_control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static void *allocated(void *made)
{
    if (!made)
        memory_exhausted();
    return made;
}

BIO_METHOD *tls_wire_method(void)
{
    BIO_METHOD *method = allocated(BIO_meth_new(BIO_TYPE_SOURCE_SINK, "wire"));
    BIO_meth_set_read_ex(method, wire_read);
    BIO_meth_set_write_ex(method, wire_write);
    BIO_meth_set_ctrl(method, wire_control);
    return method;
}

/* Sorts out a call that returned RESULT and did not succeed. */
static enum tls_progress stopped(struct tls_session *session, int result)
{
    int cause = SSL_get_error(session->ssl, result);
    if (cause == SSL_ERROR_WANT_READ)
        return TLS_NEEDS_INPUT;
    if (cause == SSL_ERROR_ZERO_RETURN)
        return TLS_ENDED;
    session->failure = tls_take_failure(session->ssl);
    return TLS_BROKEN;
}

struct tls_session *tls_open(struct tls_context *context, int fd, struct buffer *out, struct tls_ticket *ticket)
{
    const struct tls_settings *settings = context->settings;
    struct tls_session *session = memory_new(1, sizeof *session);
    *session = (struct tls_session){allocated(SSL_new(context->ssl)), .out = out, .offloads = settings->offloads};
    BIO *wire = allocated(BIO_new(context->wire));
    BIO_set_data(wire, session);
    BIO_set_init(wire, 1);
    /* OpenSSL gives keys to the kernel only through a socket of its own. */
    SSL_set_bio(session->ssl, wire, settings->offloads ? allocated(BIO_new_socket(fd, BIO_NOCLOSE)) : wire);
    if (settings->serves) {
        SSL_set_accept_state(session->ssl);
        return session;
    }
    if (settings->sni)
        SSL_set_tlsext_host_name(session->ssl, settings->sni);
    if (ticket)
        SSL_set_session(session->ssl, (SSL_SESSION *)ticket);
    stopped(session, SSL_connect(session->ssl));
    return session;
}

void tls_close(struct tls_session *session)
{
    if (!session)
        return;
    /* Or OpenSSL would spoil the ticket. */
    SSL_set_shutdown(session->ssl, SSL_SENT_SHUTDOWN | SSL_RECEIVED_SHUTDOWN);
    SSL_free(session->ssl);
    free(session);
}

static enum tls_progress shake_hands(struct tls_session *session)
{
    int result = SSL_do_handshake(session->ssl);
    if (result != 1)
        return stopped(session, result);
    if (session->offloads && BIO_get_ktls_send(SSL_get_wbio(session->ssl)) <= 0) {
        session->failure = TLS_NOT_OFFLOADED;
        return TLS_BROKEN;
    }
    session->secured = true;
    return TLS_SECURED;
}

/* A call that would only say that it needs input costs as much as a small record, so none is made. */
static enum tls_progress read_records(struct tls_session *session, char *plain, size_t room, size_t *count)
{
    while (session->in.length || SSL_has_pending(session->ssl)) {
        size_t more;
        if (room - *count < TLS_RECORD_BYTES)
            return TLS_HAS_MORE;
        if (!SSL_read_ex(session->ssl, plain + *count, room - *count, &more))
            return stopped(session, 0);
        *count += more;
    }
    return TLS_NEEDS_INPUT;
}

enum tls_progress tls_read(struct tls_session *session, struct span *wire, char *plain, size_t room, size_t *count)
{
    *count = 0;
    if (session->failure)
        return TLS_BROKEN;
    session->in = *wire;
    enum tls_progress progress = session->secured ? read_records(session, plain, room, count) : shake_hands(session);
    *wire = session->in;
    session->in.length = 0;
    return progress;
}

void tls_write(struct tls_session *session, struct span plain)
{
    size_t count;
    if (!session->failure && !SSL_write_ex(session->ssl, plain.at, plain.length, &count))
        session->failure = tls_take_failure(session->ssl);
}

void tls_shut(struct tls_session *session)
{
    bool due = session->secured && !session->failure && !(SSL_get_shutdown(session->ssl) & SSL_SENT_SHUTDOWN);
    if (due && SSL_shutdown(session->ssl) < 0)
        ERR_clear_error();
}

/* Once it has taken a record's header, OpenSSL no longer counts that as pending, but waits to read the body. */
bool tls_holds_input(const struct tls_session *session)
{
    return SSL_has_pending(session->ssl) || strcmp(SSL_rstate_string(session->ssl), "RB") == 0;
}

bool tls_resumed(const struct tls_session *session)
{
    return SSL_session_reused(session->ssl);
}

static const char *group_of(SSL *ssl)
{
    int group = (int)SSL_get_negotiated_group(ssl);
    const char *name = EC_curve_nid2nist(group);
    if (!name && group)
        name = group & TLSEXT_nid_unknown ? SSL_group_to_name(ssl, group) : OBJ_nid2sn(group);
    return name ? name : "none";
}

struct tls_facts tls_facts_of(const struct tls_session *session)
{
    struct tls_facts facts;
    snprintf(facts.version, sizeof facts.version, "%s", SSL_version(session->ssl) == TLS1_2_VERSION ? "1.2" : "1.3");
    snprintf(facts.cipher, sizeof facts.cipher, "%s", SSL_get_cipher_name(session->ssl));
    snprintf(facts.group, sizeof facts.group, "%s", group_of(session->ssl));
    const X509 *certificate = SSL_get0_peer_certificate(session->ssl);
    const EVP_PKEY *key = certificate ? X509_get0_pubkey(certificate) : NULL;
    if (!key)
        snprintf(facts.key_type, sizeof facts.key_type, "none");
    else if (EVP_PKEY_is_a(key, "EC"))
        snprintf(facts.key_type, sizeof facts.key_type, "ecdsa-%d", EVP_PKEY_get_bits(key));
    else if (EVP_PKEY_is_a(key, "RSA"))
        snprintf(facts.key_type, sizeof facts.key_type, "rsa-%d", EVP_PKEY_get_bits(key));
    else
        snprintf(facts.key_type, sizeof facts.key_type, "%s", EVP_PKEY_get0_type_name(key));
    return facts;
}

void tls_keep_ticket(struct tls_session *session, struct tls_ticket **ticket)
{
    const SSL_SESSION *state = SSL_get0_session(session->ssl);
    if (!session->secured || session->failure || !state || !SSL_SESSION_is_resumable(state))
        return;
    tls_release_ticket(*ticket);
    *ticket = (struct tls_ticket *)SSL_get1_session(session->ssl);
}

void tls_release_ticket(struct tls_ticket *ticket)
{
    SSL_SESSION_free((SSL_SESSION *)ticket);
}

int tls_failure(const struct tls_session *session)
{
    return session->failure;
}
