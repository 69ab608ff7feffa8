#include "server/net/tls/context.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

#ifndef TCP_ULP
#define TCP_ULP 31 /* Linux 4.13 */
#endif

const char *tls_library(void)
{
    return "OpenSSL " OPENSSL_VERSION_STR;
}

static bool refuse_file(const char *what, const char *path, struct error *err)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    if (access(path, R_OK) != 0)
        return error_input(err, "cannot read the %s '%s': %s", what, path, strerror(errno));
    return error_input(err, "cannot use the %s '%s': %s; give a PEM file with no passphrase", what, path,
                       reason ? reason : "OpenSSL gives no reason");
}

/* OpenSSL passes over a name that it does not know, so each is tried alone. */
static bool knows_cipher(SSL_CTX *ssl, const char *name)
{
    if (!(text_starts(name, "TLS_") ? SSL_CTX_set_ciphersuites : SSL_CTX_set_cipher_list)(ssl, name))
        return false;
    STACK_OF(SSL_CIPHER) *ciphers = SSL_CTX_get_ciphers(ssl);
    for (int i = 0; i < sk_SSL_CIPHER_num(ciphers); i++)
        if (text_equal(SSL_CIPHER_get_name(sk_SSL_CIPHER_value(ciphers, i)), name))
            return true;
    return false;
}

/* Leaves in OFFERED whether there is a cipher for TLS 1.2, and one for 1.3. */
static bool set_ciphers(SSL_CTX *ssl, const char *names, bool offered[2], struct arena *arena, struct error *err)
{
    const char *lists[2] = {"", ""};
    for (char **name = text_split(arena, names, ":", NULL); *name; name++) {
        if (!knows_cipher(ssl, *name))
            return error_input(err, "OpenSSL has no cipher '%s'; `openssl ciphers` lists their names", *name);
        const char **list = &lists[text_starts(*name, "TLS_")];
        *list = arena_printf(arena, "%s%s%s", *list, **list ? ":" : "", *name);
    }
    offered[0] = *lists[0] && SSL_CTX_set_cipher_list(ssl, lists[0]);
    offered[1] = *lists[1] && SSL_CTX_set_ciphersuites(ssl, lists[1]);
    return true;
}

static bool set_offer(SSL_CTX *ssl, const struct tls_settings *settings, struct error *err)
{
    struct arena arena = {0};
    bool offered[2] = {true, true};
    bool ok = !settings->ciphers || set_ciphers(ssl, settings->ciphers, offered, &arena, err);
    arena_release(&arena);
    if (!ok)
        return false;
    offered[0] &= !text_equal(settings->version, "1.3");
    offered[1] &= !text_equal(settings->version, "1.2");
    if (!offered[0] && !offered[1])
        return error_input(err,
                           "none of the ciphers '%s' is for TLS %s; those of 1.3 are the ones that start with TLS_",
                           settings->ciphers, settings->version ? settings->version : "1.2 or 1.3");
    SSL_CTX_set_min_proto_version(ssl, offered[0] ? TLS1_2_VERSION : TLS1_3_VERSION);
    SSL_CTX_set_max_proto_version(ssl, offered[1] ? TLS1_3_VERSION : TLS1_2_VERSION);
    return !settings->groups || SSL_CTX_set1_groups_list(ssl, settings->groups) ||
           error_input(err, "OpenSSL does not know all of the groups '%s'; write names such as X25519:P-256",
                       settings->groups);
}

static bool set_own_certificate(SSL_CTX *ssl, const struct tls_settings *settings, struct error *err)
{
    SSL_CTX_set_default_passwd_cb_userdata(ssl, ""); /* or it would ask at the terminal */
    if (SSL_CTX_use_PrivateKey_file(ssl, settings->key, SSL_FILETYPE_PEM) != 1)
        return refuse_file("private key", settings->key, err);
    if (SSL_CTX_use_certificate_chain_file(ssl, settings->cert) != 1)
        return refuse_file("certificate", settings->cert, err);
    return SSL_CTX_check_private_key(ssl) == 1 ||
           error_input(err, "'%s' is not the key of the certificate '%s'; give the two that belong together",
                       settings->key, settings->cert);
}

/* A load meets one certificate many thousand times. The handshake still proves that the server holds its key. */
static int verify_once(X509_STORE_CTX *store, void *argument)
{
    struct tls_context *context = argument;
    X509 *known = context->verified, *certificate = X509_STORE_CTX_get0_cert(store);
    if (known && X509_cmp(known, certificate) == 0)
        return 1;
    if (X509_verify_cert(store) != 1)
        return 0;
    if (!known && atomic_compare_exchange_strong(&context->verified, &known, certificate))
        X509_up_ref(certificate);
    return 1;
}

static bool set_verification(struct tls_context *context, struct error *err)
{
    const struct tls_settings *settings = context->settings;
    X509_VERIFY_PARAM *wanted = SSL_CTX_get0_param(context->ssl);
    if (settings->ca && SSL_CTX_load_verify_file(context->ssl, settings->ca) != 1)
        return refuse_file("CA file", settings->ca, err);
    if (!settings->ca)
        SSL_CTX_set_default_verify_paths(context->ssl);
    X509_VERIFY_PARAM_set_flags(wanted, X509_V_FLAG_PARTIAL_CHAIN); /* the CA file may hold the certificate itself */
    SSL_CTX_set_verify(context->ssl, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    if (settings->serves)
        return true;
    SSL_CTX_set_cert_verify_callback(context->ssl, verify_once, context);
    return X509_VERIFY_PARAM_set1_ip_asc(wanted, settings->peer_name) ||
           X509_VERIFY_PARAM_set1_host(wanted, settings->peer_name, 0) ||
           error_input(err, "a certificate cannot have the name '%s'", settings->peer_name);
}

/* Tickets hold all the state, so workers need share no cache. */
static void set_resumption(SSL_CTX *ssl, bool resumption)
{
    static const unsigned char name[] = "perfexp";
    SSL_CTX_set_session_cache_mode(ssl, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_session_id_context(ssl, name, sizeof name);
    SSL_CTX_set_num_tickets(ssl, resumption);
    if (!resumption)
        SSL_CTX_set_options(ssl, SSL_OP_NO_TICKET);
}

static bool set_offload(SSL_CTX *ssl, struct error *err)
{
#ifdef OPENSSL_NO_KTLS
    (void)ssl;
    return error_set(err, "cannot turn on kernel TLS: this OpenSSL was built without it; turn ktls off");
#else
    /* A kernel that has it complains only that the socket is not connected. */
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int cause = fd >= 0 && setsockopt(fd, IPPROTO_TCP, TCP_ULP, "tls", sizeof "tls") == 0 ? ENOTCONN : errno;
    if (fd >= 0)
        close(fd);
    SSL_CTX_set_options(ssl, SSL_OP_ENABLE_KTLS);
    return cause == ENOTCONN ||
           error_set(
               err,
               "cannot turn on kernel TLS: %s; it needs the module tls (CONFIG_TLS), so load that, or turn ktls off",
               cause == ENOENT ? "the kernel does not offer it" : strerror(cause));
#endif
}

static bool configure(struct tls_context *context, struct error *err)
{
    static const unsigned char http[] = "\x08http/1.1";
    const struct tls_settings *settings = context->settings;
    SSL_CTX *ssl = context->ssl;
    SSL_CTX_set_options(ssl, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(ssl, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_read_ahead(ssl, 1);
    if (settings->serves) /* a connection that waits holds no buffers */
        SSL_CTX_set_mode(ssl, SSL_MODE_RELEASE_BUFFERS);
    else
        SSL_CTX_set_alpn_protos(ssl, http, sizeof http - 1);
    set_resumption(ssl, settings->resumption);
    return set_offer(ssl, settings, err) && (!settings->cert || set_own_certificate(ssl, settings, err)) &&
           (!settings->verifies || set_verification(context, err)) && (!settings->offloads || set_offload(ssl, err));
}

bool tls_context_open(const struct tls_settings *settings, struct tls_context **opened, struct error *err)
{
    struct tls_context *context = memory_new(1, sizeof *context);
    context->settings = settings;
    context->ssl = SSL_CTX_new(settings->serves ? TLS_server_method() : TLS_client_method());
    context->wire = tls_wire_method();
    bool ok = (context->ssl || error_set(err, "OpenSSL cannot start; see whether its openssl.cnf is sound")) &&
              configure(context, err);
    ERR_clear_error();
    if (!ok)
        tls_context_close(context);
    *opened = ok ? context : NULL;
    return ok;
}

void tls_context_close(struct tls_context *context)
{
    if (!context)
        return;
    X509_free(context->verified);
    BIO_meth_free(context->wire);
    SSL_CTX_free(context->ssl);
    free(context);
}
