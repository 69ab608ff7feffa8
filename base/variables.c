#include "base/variables.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

void variables_set(struct arena *arena, struct variables *variables, const char *name, const char *value)
{
    variables->names.arena = arena;
    size_t index = names_add(&variables->names, name);
    *(index < variables->count ? &variables->items[index] : ARENA_PUSH(arena, variables->items, variables->count)) =
        (struct variable){name, value};
}

const char *variables_get(const struct variables *variables, const char *name)
{
    size_t index = names_find(&variables->names, name);
    return index == NAMES_NONE ? NULL : variables->items[index].value;
}

struct variables variables_copy(struct arena *arena, const struct variables *variables)
{
    struct variables copy = {0};
    for (size_t i = 0; i < variables->count; i++)
        variables_set(arena, &copy, variables->items[i].name, variables->items[i].value);
    return copy;
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (text[length] == '_' || isalpha((unsigned char)text[length]) ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

char *variables_expand(struct arena *arena, const struct variables *variables, const char *text, const char **unknown)
{
    struct buffer out = {0};
    while (*text) {
        bool braced = text_starts(text, "${");
        const char *name = text + 1 + braced;
        size_t length = *text == '$' ? name_length(name) : 0;
        if (!length || (braced && name[length] != '}')) {
            buffer_add_char(&out, *text);
            text += text_starts(text, "$$") ? 2 : 1;
            continue;
        }
        *unknown = arena_copy(arena, name, length);
        const char *value = variables_get(variables, *unknown);
        if (!value) {
            buffer_release(&out);
            return NULL;
        }
        buffer_add_text(&out, value);
        text = name + length + braced;
    }
    return buffer_finish(&out, arena);
}
