#include "experiments/bed/certificate.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <string.h>

#include "base/text.h"

enum {
    DAY_S = 24 * 3600,
};

const char *const certificate_key_types[] = {"ecdsa", "ecdsa-384", "rsa", "rsa-3072", "rsa-4096", NULL};

static EVP_PKEY *make_key(const char *type)
{
    bool rsa = text_starts(type, "rsa");
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_id(rsa ? EVP_PKEY_RSA : EVP_PKEY_EC, NULL);
    const char *size = strchr(type, '-') ? strchr(type, '-') + 1 : "2048";
    const char *curve = text_ends(type, "384") ? "P-384" : "P-256";
    if (maker && EVP_PKEY_keygen_init(maker) > 0 &&
        EVP_PKEY_CTX_ctrl_str(maker, rsa ? "rsa_keygen_bits" : "ec_paramgen_curve", rsa ? size : curve) > 0)
        EVP_PKEY_keygen(maker, &key);
    EVP_PKEY_CTX_free(maker);
    return key;
}

static void add_name(struct buffer *names, const char *name)
{
    struct in6_addr address;
    bool numeric = inet_pton(AF_INET, name, &address) == 1 || inet_pton(AF_INET6, name, &address) == 1;
    buffer_printf(names, ",%s:%s", numeric ? "IP" : "DNS", name);
}

static bool add_extension(X509 *certificate, int kind, const char *text)
{
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, kind, text);
    bool ok = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return ok;
}

/* It is valid from well before now, since a host's clock may be behind. */
static bool sign(X509 *certificate, EVP_PKEY *key, const char *names)
{
    uint32_t serial;
    X509_NAME *subject = X509_get_subject_name(certificate);
    return RAND_bytes((unsigned char *)&serial, sizeof serial) == 1 && X509_set_version(certificate, 2) &&
           ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), (uint64_t)serial + 1) &&
           X509_gmtime_adj(X509_getm_notBefore(certificate), -30L * DAY_S) &&
           X509_gmtime_adj(X509_getm_notAfter(certificate), 90L * DAY_S) &&
           X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const unsigned char *)"perfexp", -1, -1, 0) &&
           X509_set_issuer_name(certificate, subject) && X509_set_pubkey(certificate, key) &&
           add_extension(certificate, NID_subject_alt_name, names) &&
           add_extension(certificate, NID_ext_key_usage, "serverAuth,clientAuth") &&
           X509_sign(certificate, key, EVP_sha256()) > 0;
}

static const char *take_text(BIO *out, struct arena *arena)
{
    char *bytes;
    long length = BIO_get_mem_data(out, &bytes);
    const char *text = arena_copy(arena, bytes, (size_t)length);
    (void)BIO_reset(out);
    return text;
}

static bool make(struct certificate *made, const struct testbed *testbed, struct arena *arena, struct error *err)
{
    struct buffer names = {0};
    buffer_add_text(&names, "DNS:localhost,IP:127.0.0.1,IP:::1");
    for (size_t i = 0; i < testbed->host_count; i++)
        add_name(&names, testbed->hosts[i]->address);
    if (made->name)
        add_name(&names, made->name);
    EVP_PKEY *key = make_key(made->key_type);
    X509 *certificate = X509_new();
    BIO *out = BIO_new(BIO_s_mem());
    bool ok = key && certificate && out && sign(certificate, key, names.data) && PEM_write_bio_X509(out, certificate);
    made->pem = ok ? take_text(out, arena) : NULL;
    ok = ok && PEM_write_bio_PrivateKey(out, key, NULL, NULL, 0, NULL, NULL);
    made->key_pem = ok ? take_text(out, arena) : NULL;
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    if (!ok)
        error_set(err, "cannot make a certificate for %s: %s; give your own as TLS_CERT and TLS_KEY in `env`",
                  names.data, reason ? reason : "OpenSSL gives no reason");
    ERR_clear_error();
    BIO_free(out);
    X509_free(certificate);
    EVP_PKEY_free(key);
    buffer_release(&names);
    return ok;
}

bool certificates_get(struct certificates *made, const struct testbed *testbed, const struct node *settings,
                      struct arena *arena, struct certificate *certificate, struct error *err)
{
    const char *key_type = node_text(settings, "certificate", certificate_key_types[0]);
    const char *name = node_text(node_get(node_get(settings, "load"), "tls"), "sni", NULL);
    for (size_t i = 0; i < made->count; i++) {
        *certificate = made->items[i];
        if (text_equal(certificate->key_type, key_type) && text_equal(certificate->name, name))
            return true;
    }
    *certificate = (struct certificate){arena_text(arena, key_type), .name = name ? arena_text(arena, name) : NULL};
    if (!make(certificate, testbed, arena, err))
        return false;
    *ARENA_PUSH(arena, made->items, made->count) = *certificate;
    return true;
}
