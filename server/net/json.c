#include "server/net/json.h"

#include <stdint.h>
#include <stdlib.h>

static char *put_escaped(char *out, struct span text)
{
    static const char hex[] = "0123456789abcdef";
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.at[i];
        if (byte < ' ') {
            out = span_put(out, SPAN("\\u00"));
            *out++ = hex[byte >> 4];
            *out++ = hex[byte & 15];
            continue;
        }
        if (byte == '"' || byte == '\\')
            *out++ = '\\';
        *out++ = (char)byte;
    }
    return out;
}

/* Tests four bytes at once: taking N from each sets the top bit of one that was below N. */
static inline bool needs_escape(uint32_t word)
{
    const uint32_t ones = 0x01010101;
    uint32_t below = (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
    return (below & ~word & ones * 0x80) != 0;
}

static inline bool copy_plain_word(char *out, const char *text)
{
    uint32_t word;
    memcpy(&word, text, sizeof word);
    memcpy(out, &word, sizeof word);
    return !needs_escape(word);
}

/* Copies TEXT, and says whether it can stand as it is. The last word may overlap the one before. */
static inline bool copy_plain(char *out, struct span text)
{
    if (text.length < sizeof(uint32_t))
        return false;
    size_t last = text.length - sizeof(uint32_t);
    bool plain = copy_plain_word(out + last, text.at + last);
    for (size_t i = 0; i < last; i += sizeof(uint32_t))
        plain &= copy_plain_word(out + i, text.at + i);
    return plain;
}

static inline char *put_string(char *out, struct span text)
{
    *out++ = '"';
    out = copy_plain(out, text) ? out + text.length : put_escaped(out, text);
    *out++ = '"';
    return out;
}

char *json_put_object(char *out, const struct json_member *members, size_t count)
{
    *out++ = '{';
    for (size_t i = 0; i < count; i++) {
        if (i)
            *out++ = ',';
        out = put_string(out, members[i].name);
        *out++ = ':';
        out = put_string(out, members[i].text);
    }
    *out++ = '}';
    return out;
}

void json_add_name(struct buffer *out, const char *name)
{
    buffer_printf(out, "%s\"%s\":", out->data[out->length - 1] == '{' ? "" : ",", name);
}

void json_add_text(struct buffer *out, const char *name, const char *text)
{
    json_add_name(out, name);
    if (!text) {
        buffer_add_text(out, "null");
        return;
    }
    char *quoted = memory_new(strlen(text) + 1, 6);
    buffer_add(out, quoted, (size_t)(put_string(quoted, span_of(text)) - quoted));
    free(quoted);
}

void json_add_number(struct buffer *out, const char *name, double value, int decimals)
{
    json_add_name(out, name);
    buffer_printf(out, "%.*f", decimals, value);
}
