#include "base/mask.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

#define KEY_FRAME "PRIVATE KEY-----"

enum {
    TELLING_KEY_BYTES = 40,
    TELLING_BYTES = 12,
    TELLING_LINE_BYTES = 6, /* a shorter line of a longer secret is punctuation, such as a brace of JSON */
};

struct marked_text {
    const char *bytes;
    size_t length;
    bool *hidden; /* for each byte */
};

static void hide_pieces(struct marked_text *text, const char *secret, size_t length)
{
    size_t piece = MIN(length, TELLING_BYTES);
    for (size_t i = 0; piece > 0 && i + piece <= text->length; i++)
        if (memmem(secret, length, text->bytes + i, piece))
            memset(text->hidden + i, true, piece);
}

static void hide_secret(struct marked_text *text, const char *secret)
{
    size_t length = strlen(secret);
    while (length > 0 && strchr("\r\n", secret[length - 1]))
        length--;
    hide_pieces(text, secret, length);
    for (size_t start = 0, line; start < length; start += line + 1) {
        line = strcspn(secret + start, "\r\n");
        if (line >= TELLING_LINE_BYTES && line < TELLING_BYTES)
            hide_pieces(text, secret + start, line);
    }
}

static const char *find(const char *from, const char *end, const char *word)
{
    return memmem(from, (size_t)(end - from), word, strlen(word));
}

/* All that follows the line -----BEGIN ... PRIVATE KEY----- and could be part of a key, also as JSON has it. */
static void hide_private_keys(struct marked_text *text)
{
    const char *start = text->bytes, *end = start + text->length;
    for (const char *at = start; (at = find(at, end, KEY_FRAME));) {
        const char *line = at, *after = at += strlen(KEY_FRAME);
        while (line > start && line[-1] != '-' && line[-1] != '\n')
            line--;
        if (*line != 'B')
            continue;
        while (at < end && (isalnum((unsigned char)*at) || (*at && strchr("+/=\\ \t\r\n", *at))))
            at++;
        if (at - after >= TELLING_KEY_BYTES)
            memset(text->hidden + (after - start), true, (size_t)(at - after));
    }
}

bool mask_finds_key(const char *bytes, size_t length)
{
    return find(bytes, bytes + length, KEY_FRAME) != NULL;
}

void mask_add(struct buffer *out, const char *bytes, size_t length, const char *const *secrets, size_t count)
{
    struct marked_text text = {bytes, length, memory_new(length, sizeof(bool))};
    for (size_t i = 0; i < count; i++)
        hide_secret(&text, secrets[i]);
    hide_private_keys(&text);
    for (size_t i = 0; i < length; i++) {
        if (!text.hidden[i])
            buffer_add_char(out, bytes[i]);
        else if (i == 0 || !text.hidden[i - 1])
            buffer_add_text(out, "***");
    }
    free(text.hidden);
}
