#include "base/variables.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

static struct variable *find(const struct variables *variables, const char *name)
{
    for (size_t i = 0; i < variables->count; i++)
        if (text_equal(variables->items[i].name, name))
            return &variables->items[i];
    return NULL;
}

void variables_set(struct arena *arena, struct variables *variables, const char *name, const char *value)
{
    struct variable *known = find(variables, name);
    *(known ? known : ARENA_PUSH(arena, variables->items, variables->count)) = (struct variable){name, value};
}

const char *variables_get(const struct variables *variables, const char *name)
{
    const struct variable *known = find(variables, name);
    return known ? known->value : NULL;
}

struct variables variables_copy(struct arena *arena, const struct variables *variables)
{
    struct variables copy = {0};
    for (size_t i = 0; i < variables->count; i++)
        *ARENA_PUSH(arena, copy.items, copy.count) = variables->items[i];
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
