/* The text of fields: cleaning it, comparing it without letter case, and counting the different values of a column. */
#ifndef EXPERIMENTS_CSV_WORDS_H
#define EXPERIMENTS_CSV_WORDS_H

#include "base/buffer.h"
#include "base/names.h"

/* The length of the space that TEXT starts with, or 0. No-break, thin and zero-width spaces count. */
size_t field_space(const char *text);
bool field_blank(const char *field);
/* FIELD without export's formula guard and, unless EXACT, without the spaces around it. It may point into SCRATCH. */
const char *field_clean(const char *field, bool exact, struct buffer *scratch);
/* TEXT in lower case, in SCRATCH. */
const char *field_fold(const char *text, struct buffer *scratch);
bool field_same(const char *a, const char *b);
/* Whether TEXT is one of WORDS, which are ASCII and end with NULL, in any letter case. */
bool field_among(const char *text, const char *const *words);

struct word {
    const char *text;         /* as first seen */
    size_t uses, first_place; /* for the caller to keep, as is the rest */
    bool fails;               /* of an outcome */
    double scale;             /* of a unit: this times a value, or with `inverse` over it, is in the first unit */
    bool inverse;
};

/* `struct word_set set = {.arena = arena}` is empty. */
struct word_set {
    struct arena *arena;
    struct word *words; /* in the order first seen */
    size_t count;
    struct names keys; /* numbered as `words` is */
};

/* NULL if there is none. Both results last until the next word is added. */
struct word *word_set_find(const struct word_set *set, const char *key);
/* KEY must be new. */
struct word *word_set_add(struct word_set *set, const char *key, const char *text);

#endif
