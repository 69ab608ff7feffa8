/* Lists of words that end with NULL, such as the `choices` of a flag or a key. */
#ifndef BASE_CHOICES_H
#define BASE_CHOICES_H

#include "base/text.h"

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool choices_have(const char *const *choices, const char *word)
{
    while (*choices && !text_equal(*choices, word))
        choices++;
    return *choices != NULL;
}

static inline const char *choices_join(struct arena *arena, const char *const *choices, const char *separator)
{
    size_t count = 0;
    while (choices[count])
        count++;
    return text_join(arena, choices, count, separator);
}

#endif
