#include "base/utf8.h"

/* The well-formed sequences of more than one byte. The second byte's range rules out overlong forms, surrogates and
 * what lies past U+10FFFF. */
static const struct sequence {
    unsigned char first_min, first_max, second_min, second_max, length;
} sequences[] = {
    {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3}, {0xed, 0xed, 0x80, 0x9f, 3},
    {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4}, {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
};

static bool is_sequence(const struct sequence *row, const unsigned char *bytes, size_t left)
{
    if (left < row->length || bytes[0] < row->first_min || bytes[0] > row->first_max)
        return false;
    for (size_t i = 2; i < row->length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return false;
    return bytes[1] >= row->second_min && bytes[1] <= row->second_max;
}

/* 0 if no character starts here. */
static size_t character_length(const unsigned char *bytes, size_t left)
{
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    for (size_t i = 0; i < COUNT_OF(sequences); i++)
        if (is_sequence(&sequences[i], bytes, left))
            return sequences[i].length;
    return 0;
}

size_t utf8_valid_length(const char *bytes, size_t length)
{
    size_t valid = 0;
    while (valid < length) {
        size_t step = character_length((const unsigned char *)bytes + valid, length - valid);
        if (!step)
            break;
        valid += step;
    }
    return valid;
}

void utf8_add_repaired(struct buffer *out, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length; done++) {
        size_t valid = utf8_valid_length(bytes + done, length - done);
        buffer_add(out, bytes + done, valid);
        done += valid;
        if (done < length)
            buffer_add_text(out, "\xef\xbf\xbd");
    }
}

const char *utf8_repaired(struct arena *arena, const char *bytes, size_t length)
{
    struct buffer text = {0};
    utf8_add_repaired(&text, bytes, length);
    return buffer_finish(&text, arena);
}
