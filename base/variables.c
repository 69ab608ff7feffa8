#include "base/variables.h"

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
