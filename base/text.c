#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"

enum {
    MAX_NAME_BYTES = 64
};

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

char **text_split(struct arena *arena, const char *text, const char *separators, size_t *count)
{
    char **pieces = NULL, *rest;
    size_t found = 0;
    for (char *piece = strtok_r(arena_text(arena, text), separators, &rest); piece;
         piece = strtok_r(NULL, separators, &rest))
        *ARENA_PUSH(arena, pieces, found) = piece;
    if (count)
        *count = found;
    *ARENA_PUSH(arena, pieces, found) = NULL;
    return pieces;
}

char *text_join(struct arena *arena, const char *const *items, size_t count, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&joined, "%s%s", i ? separator : "", items[i]);
    return buffer_finish(&joined, arena);
}

const char *text_last_words(struct arena *arena, const char *output)
{
    enum {
        LAST_BYTES = 800,
        LAST_LINES = 4,
    };
    size_t length = strlen(output), count;
    char **lines = text_split(arena, output + (length > LAST_BYTES ? length - LAST_BYTES : 0), "\r\n", &count);
    size_t first = count > LAST_LINES ? count - LAST_LINES : 0;
    return text_join(arena, (const char *const *)lines + first, count - first, " / ");
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits that turn A into B, a swap of neighbours counting as one and letter case as none. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_NAME_BYTES + 1][MAX_NAME_BYTES + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void spelling_offer(struct spelling *spelling, const char *name)
{
    size_t typed_length = strlen(spelling->typed), length = strlen(name);
    if (typed_length > MAX_NAME_BYTES || length > MAX_NAME_BYTES)
        return;
    size_t distance = edit_distance(spelling->typed, typed_length, name, length);
    if (distance <= (MAX(typed_length, length) + 1) / 3 && (!spelling->best || distance < spelling->distance)) {
        spelling->best = name;
        spelling->distance = distance;
    }
}

const char *spelling_hint(const struct spelling *spelling, struct arena *arena)
{
    return spelling->best ? arena_printf(arena, "; did you mean '%s'?", spelling->best) : "";
}
