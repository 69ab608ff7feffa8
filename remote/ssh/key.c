#include "remote/ssh/key.h"

#include <openssl/core_names.h>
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
    LARGEST_FILE = 64 * 1024,
    LARGEST_NUMBER = 2048, /* bytes: OpenSSH stops at 16,384 bits */
};

static void add_rsa_number(struct buffer *out, const EVP_PKEY *secret, const char *name)
{
    unsigned char bytes[LARGEST_NUMBER + 1];
    BIGNUM *number = NULL;
    if (!EVP_PKEY_get_bn_param(secret, name, &number))
        return;
    int length = BN_num_bits(number) / 8 + 1; /* with room for a sign bit */
    if (length <= (int)sizeof bytes && BN_bn2binpad(number, bytes, length) == length)
        wire_add_string(out, bytes, (size_t)length);
    BN_free(number);
}

/* SECRET is an RSA or Ed25519 key, which KEY now owns. */
static void adopt(struct ssh_key *key, struct arena *arena, EVP_PKEY *secret)
{
    struct buffer blob = {0};
    if (EVP_PKEY_is_a(secret, "RSA")) {
        wire_add_text(&blob, "ssh-rsa");
        add_rsa_number(&blob, secret, OSSL_PKEY_PARAM_RSA_E);
        add_rsa_number(&blob, secret, OSSL_PKEY_PARAM_RSA_N);
    } else {
        unsigned char point[ED25519_BYTES];
        EVP_PKEY_get_raw_public_key(secret, point, &(size_t){sizeof point});
        wire_add_text(&blob, "ssh-ed25519");
        wire_add_string(&blob, point, sizeof point);
    }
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

static EVP_PKEY *take_rsa(struct wire *fields)
{
    static const char *const names[] = {OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E, OSSL_PKEY_PARAM_RSA_D};
    BIGNUM *numbers[COUNT_OF(names)];
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "RSA", NULL);
    if (!builder || !context)
        memory_exhausted();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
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
    for (size_t i = 0; i < COUNT_OF(names); i++)
        BN_clear_free(numbers[i]);
    return secret;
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
    if (!key->locked && wire_is(wire_take_string(&fields), "ssh-rsa"))
        key->secret = take_rsa(&fields);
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
    if (!secret)
        return key->locked;
    if (EVP_PKEY_is_a(secret, "RSA") || EVP_PKEY_is_a(secret, "ED25519"))
        adopt(key, arena, secret);
    else
        EVP_PKEY_free(secret);
    return true;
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
    bool readable = file_read(path, LARGEST_FILE, &file, err);
    const char *text = buffer_finish(&file, arena), *armour = strstr(text, armour_begin);
    if (!readable)
        return false;
    if (armour ? read_openssh(key, arena, armour + strlen(armour_begin))
               : read_pem(key, arena, text) || read_public_line(key, arena, text))
        return true;
    *key = (struct ssh_key){0};
    return error_input(err, "'%s' is not a key in OpenSSH's format or PEM", path);
}

void ssh_key_release(struct ssh_key *key)
{
    EVP_PKEY_free(key->secret);
    *key = (struct ssh_key){0};
}

bool ssh_key_sign(const struct ssh_key *key, struct wire algorithm, struct wire data, struct buffer *out)
{
    const EVP_MD *digest = wire_is(algorithm, "rsa-sha2-512")   ? EVP_sha512()
                           : wire_is(algorithm, "rsa-sha2-256") ? EVP_sha256()
                           : wire_is(algorithm, "ssh-rsa")      ? EVP_sha1()
                                                                : NULL;
    unsigned char signature[LARGEST_NUMBER];
    size_t length = sizeof signature;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestSignInit(context, NULL, digest, NULL, key->secret) > 0 &&
              EVP_DigestSign(context, signature, &length, data.bytes, data.length) > 0;
    EVP_MD_CTX_free(context);
    if (ok)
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
