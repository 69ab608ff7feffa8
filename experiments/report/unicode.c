#include "experiments/report/unicode.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

/* Returns the thread's locale, for the caller to put back. */
static locale_t enter_utf8(void)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return uselocale(utf8);
}

bool unicode_next(const char **text, struct character *character)
{
    *character = (struct character){(unsigned char)**text, *text, 1};
    if (character->code < 0x80) {
        *text += character->code != 0;
        return character->code != 0;
    }
    wchar_t code = 0;
    locale_t before = enter_utf8();
    size_t length = mbrtowc(&code, *text, strnlen(*text, 4), &(mbstate_t){0});
    uselocale(before);

    bool valid = length <= 4 && code <= 0x10ffff;
    *character = valid ? (struct character){(uint32_t)code, *text, length} : (struct character){0xfffd, "\uFFFD", 3};
    *text += valid ? length : 1;
    return true;
}

bool unicode_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

void unicode_add_harmless(struct buffer *out, struct character character)
{
    if (unicode_is_control(character.code))
        buffer_printf(out, "\\x%02x", character.code);
    else
        buffer_add(out, character.bytes, character.length);
}

size_t unicode_columns(uint32_t code)
{
    if (code < 0x80)
        return 1;
    locale_t before = enter_utf8();
    int columns = wcwidth((wchar_t)code);
    uselocale(before);
    return columns < 0 ? 1 : (size_t)columns;
}

size_t unicode_width(const char *text)
{
    size_t width = 0;
    for (struct character character; unicode_next(&text, &character);)
        width += unicode_columns(character.code);
    return width;
}
