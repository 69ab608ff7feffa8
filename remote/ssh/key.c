#include "remote/ssh/key.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

/* OpenSSH describes its format in PROTOCOL.key. */
static const char armour_begin[] = "-----BEGIN OPENSSH PRIVATE KEY-----";
static const char armour_end[] = "-----END OPENSSH PRIVATE KEY-----";
static const char magic[] = "openssh-key-v1";

enum {
    ED25519_BYTES = 32,
    MAX_NUMBERS = 3,
    MAX_FILE_BYTES = 64 * 1024,
    MAX_NUMBER_BYTES = 2048, /* OpenSSH stops at 16,384 bits */
};

/* SSH's signature algorithms, with libcrypto's names. */
static const struct algorithm {
    const char *name, *digest, *curve;
} algorithms[] = {
    {"ssh-ed25519", NULL, NULL},
    {"rsa-sha2-512", "SHA512", NULL},
    {"rsa-sha2-256", "SHA256", NULL},
    {"ssh-rsa", "SHA1", NULL},
    {"ecdsa-sha2-nistp256", "SHA256", "prime256v1"},
    {"ecdsa-sha2-nistp384", "SHA384", "secp384r1"},
    {"ecdsa-sha2-nistp521", "SHA512", "secp521r1"},
};

static const struct algorithm *algorithm_named(struct wire name)
{
    for (size_t i = 0; i < COUNT_OF(algorithms); i++)
        if (wire_is(name, algorithms[i].name))
            return &algorithms[i];
    return NULL;
}

static void add_number(struct buffer *out, const BIGNUM *number)
{
    unsigned char bytes[MAX_NUMBER_BYTES + 1];
    int length = BN_num_bits(number) / 8 + 1; /* with room for a sign bit */
    if (length <= (int)sizeof bytes && BN_bn2binpad(number, bytes, length) == length)
        wire_add_string(out, bytes, (size_t)length);
}

static void add_number_of(struct buffer *out, const EVP_PKEY *secret, const char *name)
{
    BIGNUM *number = NULL;
    if (EVP_PKEY_get_bn_param(secret, name, &number))
        add_number(out, number);
    BN_free(number);
}

/* Adds nothing for a kind of key that SSH does not use. */
static void add_public_half(struct buffer *out, const EVP_PKEY *secret)
{
    if (EVP_PKEY_is_a(secret, "RSA")) {
        wire_add_text(out, "ssh-rsa");
        add_number_of(out, secret, OSSL_PKEY_PARAM_RSA_E);
        add_number_of(out, secret, OSSL_PKEY_PARAM_RSA_N);
        return;
    }
    char curve[64] = "";
    EVP_PKEY_get_group_name(secret, curve, sizeof curve, NULL);
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        if (text_equal(algorithms[i].curve, curve)) {
            wire_add_text(out, algorithms[i].name);
            wire_add_text(out, strrchr(algorithms[i].name, '-') + 1);
        }
    }
    if (EVP_PKEY_is_a(secret, "ED25519"))
        wire_add_text(out, "ssh-ed25519");
    unsigned char point[MAX_NUMBER_BYTES];
    size_t length;
    if (out->length && EVP_PKEY_get_octet_string_param(secret, OSSL_PKEY_PARAM_PUB_KEY, point, sizeof point, &length))
        wire_add_string(out, point, length);
}

/* KEY now owns SECRET. */
static void adopt(struct ssh_key *key, struct arena *arena, EVP_PKEY *secret)
{
    struct buffer blob = {0};
    add_public_half(&blob, secret);
    key->secret = secret;
    key->blob = wire_copy(arena, wire_of(&blob));
    buffer_release(&blob);
}

bool ssh_key_generate(struct ssh_key *key, struct arena *arena, struct error *err)
{
    *key = (struct ssh_key){0};
    EVP_PKEY *secret = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    if (!secret)
        return error_set(err, "libcrypto cannot make an Ed25519 key");
    adopt(key, arena, secret);
    return true;
}

/* Makes a key from the next numbers of FIELDS, which have these NAMES, and CURVE if it is not NULL. */
static EVP_PKEY *take_numbers(struct wire *fields, const char *const *names, size_t count, const char *curve)
{
    BIGNUM *numbers[MAX_NUMBERS];
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, curve ? "EC" : "RSA", NULL);
    if (!builder || !context)
        memory_exhausted();
    if (curve)
        OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, curve, 0);
    for (size_t i = 0; i < count; i++) {
        struct wire field = wire_take_string(fields);
        numbers[i] = BN_bin2bn(field.bytes, (int)field.length, NULL);
        OSSL_PARAM_BLD_push_BN(builder, names[i], numbers[i]);
    }
    OSSL_PARAM *parameters = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY *secret = NULL;
    if (parameters && EVP_PKEY_fromdata_init(context) > 0)
        EVP_PKEY_fromdata(context, &secret, EVP_PKEY_KEYPAIR, parameters);
    OSSL_PARAM_free(parameters);
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_BLD_free(builder);
    for (size_t i = 0; i < count; i++)
        BN_clear_free(numbers[i]);
    return secret;
}

static EVP_PKEY *take_secret(struct wire *fields)
{
    static const char *const of_rsa[] = {OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E, OSSL_PKEY_PARAM_RSA_D};
    static const char *const of_ecdsa[] = {OSSL_PKEY_PARAM_PRIV_KEY};
    const struct algorithm *algorithm = algorithm_named(wire_take_string(fields));
    if (!algorithm)
        return NULL;
    if (text_equal(algorithm->name, "ssh-rsa"))
        return take_numbers(fields, of_rsa, COUNT_OF(of_rsa), NULL);
    /* Past the public half, which signing does not need. */
    wire_take_string(fields);
    if (algorithm->curve) {
        wire_take_string(fields);
        return take_numbers(fields, of_ecdsa, COUNT_OF(of_ecdsa), algorithm->curve);
    }
    struct wire pair = wire_take_string(fields), seed = wire_take(&pair, ED25519_BYTES);
    return EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed.bytes, seed.length);
}

static bool read_openssh(struct ssh_key *key, struct arena *arena, const char *base64)
{
    struct wire file = wire_from_base64(arena, base64);
    wire_take(&file, sizeof magic);
    key->locked = !wire_is(wire_take_string(&file), "none");
    wire_take_string(&file); /* how the passphrase is stretched, */
    wire_take_string(&file); /* and with what options */
    wire_take_number(&file); /* the count of keys, always 1 */
    key->blob = wire_take_string(&file);
    struct wire fields = wire_take_string(&file);
    wire_take(&fields, 8); /* two check words */
    if (!key->locked)
        key->secret = take_secret(&fields);
    return key->blob.length > 0;
}

/* libcrypto would otherwise ask on the terminal. */
static int refuse_passphrase(char *passphrase, int size, int writing, void *key)
{
    (void)passphrase, (void)size, (void)writing;
    ((struct ssh_key *)key)->locked = true;
    return -1;
}

static bool read_pem(struct ssh_key *key, struct arena *arena, const char *text)
{
    BIO *source = BIO_new_mem_buf(text, -1);
    EVP_PKEY *secret = PEM_read_bio_PrivateKey(source, NULL, refuse_passphrase, key);
    BIO_free(source);
    ERR_clear_error();
    if (secret)
        adopt(key, arena, secret);
    return key->locked || key->blob.length > 0;
}

static bool read_public_line(struct ssh_key *key, struct arena *arena, const char *text)
{
    size_t count;
    char **words = text_split(arena, text, " \t\r\n", &count);
    if (count < 2)
        return false;
    key->blob = wire_from_base64(arena, words[1]);
    key->public_only = true;
    return text_equal(ssh_key_type(arena, key->blob), words[0]);
}

bool ssh_key_read(struct ssh_key *key, struct arena *arena, const char *path, struct error *err)
{
    *key = (struct ssh_key){0};
    struct buffer file = {0};
    bool readable = file_read(path, MAX_FILE_BYTES, &file, err);
    const char *text = buffer_finish(&file, arena), *armour = strstr(text, armour_begin);
    if (!readable)
        return false;
    if (armour ? read_openssh(key, arena, armour + strlen(armour_begin))
               : read_pem(key, arena, text) || read_public_line(key, arena, text))
        return true;
    ssh_key_release(key);
    return error_input(err, "'%s' is not an Ed25519, ECDSA or RSA key in OpenSSH's format or PEM", path);
}

void ssh_key_release(struct ssh_key *key)
{
    EVP_PKEY_free(key->secret);
    *key = (struct ssh_key){0};
}

/* libcrypto gives ECDSA's two numbers in DER. */
static void add_ecdsa_signature(struct buffer *out, const unsigned char *der, size_t length)
{
    ECDSA_SIG *signature = d2i_ECDSA_SIG(NULL, &der, (long)length);
    if (!signature)
        memory_exhausted();
    add_number(out, ECDSA_SIG_get0_r(signature));
    add_number(out, ECDSA_SIG_get0_s(signature));
    ECDSA_SIG_free(signature);
}

bool ssh_key_sign(const struct ssh_key *key, struct wire algorithm, struct wire data, struct buffer *out)
{
    const struct algorithm *row = algorithm_named(algorithm);
    unsigned char signature[MAX_NUMBER_BYTES];
    size_t length = sizeof signature;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = row && key->secret && context &&
              EVP_DigestSignInit_ex(context, NULL, row->digest, NULL, NULL, key->secret, NULL) > 0 &&
              EVP_DigestSign(context, signature, &length, data.bytes, data.length) > 0;
    EVP_MD_CTX_free(context);
    if (ok && row->curve)
        add_ecdsa_signature(out, signature, length);
    else if (ok)
        buffer_add(out, signature, length);
    return ok;
}

static void add_private_fields(struct buffer *out, const struct ssh_key *key)
{
    unsigned char pair[2 * ED25519_BYTES];
    EVP_PKEY_get_raw_private_key(key->secret, pair, &(size_t){ED25519_BYTES});
    EVP_PKEY_get_raw_public_key(key->secret, pair + ED25519_BYTES, &(size_t){ED25519_BYTES});
    wire_add_number(out, 0); /* the two check words only have to be equal */
    wire_add_number(out, 0);
    buffer_add(out, key->blob.bytes, key->blob.length);
    wire_add_string(out, pair, sizeof pair);
    wire_add_text(out, "perfexp");
    for (char padding = 1; out->length % 8; padding++)
        buffer_add_char(out, padding);
}

const char *ssh_key_private_text(const struct ssh_key *key, struct arena *arena)
{
    struct buffer fields = {0}, file = {0};
    add_private_fields(&fields, key);
    buffer_add(&file, magic, sizeof magic);
    wire_add_text(&file, "none");
    wire_add_text(&file, "none");
    wire_add_text(&file, "");
    wire_add_number(&file, 1);
    wire_add_string(&file, key->blob.bytes, key->blob.length);
    wire_add_string(&file, fields.data, fields.length);
    const char *base64 = wire_to_base64(arena, wire_of(&file));
    buffer_release(&fields);
    buffer_release(&file);
    return arena_printf(arena, "%s\n%s\n%s\n", armour_begin, base64, armour_end);
}

const char *ssh_key_type(struct arena *arena, struct wire blob)
{
    return (const char *)wire_copy(arena, wire_take_string(&blob)).bytes;
}

const char *ssh_key_line(struct arena *arena, struct wire blob)
{
    return arena_printf(arena, "%s %s", ssh_key_type(arena, blob), wire_to_base64(arena, blob));
}

const char *ssh_key_fingerprint(struct arena *arena, struct wire blob)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256(blob.bytes, blob.length, digest);
    const char *base64 = wire_to_base64(arena, (struct wire){digest, sizeof digest});
    return arena_printf(arena, "SHA256:%.*s", (int)strcspn(base64, "="), base64);
}
