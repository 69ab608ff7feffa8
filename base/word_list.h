/* Lists for sentences. `struct word_list list = {0}` is empty. */
#ifndef BASE_WORD_LIST_H
#define BASE_WORD_LIST_H

#include "base/arena.h"

struct word_list {
    const char **items;
    size_t count;
};

void words_add(struct arena *arena, struct word_list *list, const char *format, ...) PRINTF_LIKE(3);
/* "a, b and c"; past MOST items, "a, b and 5 more". */
const char *words_join(struct arena *arena, struct word_list list, size_t most);

#endif
