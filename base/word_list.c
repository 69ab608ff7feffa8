#include "base/word_list.h"

#include "base/text.h"
#include "base/units.h"

void words_add(struct arena *arena, struct word_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *item = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    *ARENA_PUSH(arena, list->items, list->count) = item;
}

const char *words_join(struct arena *arena, struct word_list list, size_t most)
{
    if (list.count <= 1)
        return list.count ? list.items[0] : "";
    if (list.count - 1 <= most) /* "and 1 more" would be no shorter than the item */
        return arena_printf(arena, "%s and %s", text_join(arena, list.items, list.count - 1, ", "),
                            list.items[list.count - 1]);
    return arena_printf(arena, "%s and %s more", text_join(arena, list.items, most, ", "),
                        units_grouped((int64_t)(list.count - most)).text);
}
