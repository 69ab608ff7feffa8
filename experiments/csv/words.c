#include "experiments/csv/words.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#include "base/text.h"

size_t field_space(const char *text)
{
    static const char *const spaces[] = {"\u00a0", "\u2009", "\u200b", "\u202f", "\u3000", "\ufeff"};
    if ((unsigned char)*text < 0x80)
        return isspace((unsigned char)*text) ? 1 : 0;
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text_starts(text, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

static const char *skip_spaces(const char *text)
{
    for (size_t length; (length = field_space(text)) > 0;)
        text += length;
    return text;
}

bool field_blank(const char *field)
{
    return *skip_spaces(field) == '\0';
}

static const char *unguard(const char *text)
{
    size_t quotes = *text == '\'' ? strspn(text, "'") : 0;
    return quotes && text[quotes] && strchr("=+-@\t\r", text[quotes]) ? text + 1 : text;
}

const char *field_clean(const char *field, bool exact, struct buffer *scratch)
{
    if (exact)
        return unguard(field);
    const char *start = skip_spaces(unguard(skip_spaces(field))), *end = start;
    for (const char *next = start; *next; next = skip_spaces(next))
        end = ++next;
    if (!*end)
        return start;
    buffer_truncate(scratch, 0);
    buffer_add(scratch, start, (size_t)(end - start));
    return buffer_text(scratch);
}

/* Adds one character that is not ASCII, and returns its length. */
static size_t fold_wide(const char *text, struct buffer *out)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t usual = uselocale(utf8);
    wchar_t wide;
    char lower[MB_LEN_MAX];
    size_t length = mbrtowc(&wide, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){0});
    size_t lower_length =
        length > MB_LEN_MAX ? length : wcrtomb(lower, (wchar_t)towlower((wint_t)wide), &(mbstate_t){0});
    uselocale(usual);
    bool converted = lower_length <= MB_LEN_MAX;
    buffer_add(out, converted ? lower : text, converted ? lower_length : 1);
    return converted ? length : 1;
}

const char *field_fold(const char *text, struct buffer *scratch)
{
    buffer_truncate(scratch, 0);
    while (*text) {
        if ((unsigned char)*text < 0x80)
            buffer_add_char(scratch, (char)tolower((unsigned char)*text++));
        else
            text += fold_wide(text, scratch);
    }
    return buffer_text(scratch);
}

bool field_same(const char *a, const char *b)
{
    struct buffer left = {0}, right = {0};
    bool same = strcmp(field_fold(a, &left), field_fold(b, &right)) == 0;
    buffer_release(&left);
    buffer_release(&right);
    return same;
}

bool field_among(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0)
            return true;
    return false;
}

struct word *word_set_find(const struct word_set *set, const char *key)
{
    size_t found = names_find(&set->keys, key);
    return found == NAMES_NONE ? NULL : &set->words[found];
}

struct word *word_set_add(struct word_set *set, const char *key, const char *text)
{
    set->keys.arena = set->arena;
    size_t number = names_add(&set->keys, key);
    assert(number == set->count);
    *ARENA_PUSH(set->arena, set->words, set->count) = (struct word){.text = arena_text(set->arena, text)};
    return &set->words[number];
}
