#include "remote/ssh/wire.h"

#include <arpa/inet.h>
#include <openssl/evp.h>
#include <string.h>

struct wire wire_of(const struct buffer *buffer)
{
    return (struct wire){(const unsigned char *)buffer_text(buffer), buffer->length};
}

struct wire wire_take(struct wire *wire, size_t length)
{
    if (length > wire->length)
        wire->length = length = 0;
    struct wire taken = {wire->bytes, length};
    if (length)
        *wire = (struct wire){wire->bytes + length, wire->length - length};
    return taken;
}

uint32_t wire_take_number(struct wire *wire)
{
    uint32_t number = 0;
    struct wire taken = wire_take(wire, sizeof number);
    if (taken.length)
        memcpy(&number, taken.bytes, sizeof number);
    return ntohl(number);
}

struct wire wire_take_string(struct wire *wire)
{
    return wire_take(wire, wire_take_number(wire));
}

bool wire_equal(struct wire a, struct wire b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

bool wire_is(struct wire wire, const char *text)
{
    return wire_equal(wire, (struct wire){(const unsigned char *)text, strlen(text)});
}

struct wire wire_copy(struct arena *arena, struct wire wire)
{
    return (struct wire){arena_copy(arena, wire.bytes, wire.length), wire.length};
}

void wire_add_number(struct buffer *out, uint32_t number)
{
    number = htonl(number);
    buffer_add(out, &number, sizeof number);
}

void wire_add_string(struct buffer *out, const void *bytes, size_t length)
{
    wire_add_number(out, (uint32_t)length);
    buffer_add(out, bytes, length);
}

void wire_add_text(struct buffer *out, const char *text)
{
    wire_add_string(out, text, strlen(text));
}

char *wire_to_base64(struct arena *arena, struct wire wire)
{
    unsigned char *text = arena_alloc(arena, wire.length / 3 + 2, 4);
    EVP_EncodeBlock(text, wire.bytes, (int)wire.length);
    return (char *)text;
}

struct wire wire_from_base64(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    unsigned char *bytes = arena_alloc(arena, length + 4, 1);
    EVP_ENCODE_CTX *context = EVP_ENCODE_CTX_new();
    if (!context)
        memory_exhausted();
    EVP_DecodeInit(context);
    int decoded = 0, rest = 0;
    bool ok = EVP_DecodeUpdate(context, bytes, &decoded, (const unsigned char *)text, (int)length) >= 0 &&
              EVP_DecodeFinal(context, bytes + decoded, &rest) >= 0;
    EVP_ENCODE_CTX_free(context);
    return (struct wire){bytes, ok ? (size_t)(decoded + rest) : 0};
}
