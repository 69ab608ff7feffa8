/* Small operations on NUL-terminated text. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* The pieces between any of SEPARATORS, without the empty ones, followed by NULL. COUNT may be NULL. */
char **text_split(struct arena *arena, const char *text, const char *separators, size_t *count);
char *text_join(struct arena *arena, const char *const *items, size_t count, const char *separator);
/* The last lines of a program's OUTPUT as one line for a message, or "". */
const char *text_last_words(struct arena *arena, const char *output);
/* "" for 1, else "s". */
const char *text_plural(size_t count);

/* Finds the name that a mistyped word was meant to be: `struct spelling s = {.typed = word}`, then offer each name. */
struct spelling {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};
void spelling_offer(struct spelling *spelling, const char *name);
/* "; did you mean 'NAME'?", or "". */
const char *spelling_hint(const struct spelling *spelling, struct arena *arena);

#endif
