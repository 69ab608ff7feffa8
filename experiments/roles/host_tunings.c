#include "experiments/roles/host_tunings.h"

const struct node *host_tunings_join(const struct node *a, const struct node *b, struct arena *arena)
{
    if (!a || !b || a->type != NODE_MAP)
        return a ? a : b;
    struct node *both = node_copy(arena, a);
    for (size_t i = 0; i < a->count; i++)
        both->items[i] = (struct node *)host_tunings_join(a->items[i], node_get(b, a->items[i]->key), arena);
    for (size_t i = 0; i < b->count; i++)
        if (!node_get(a, b->items[i]->key))
            node_add(arena, both, b->items[i]->key, b->items[i]);
    return both;
}

static void report(const struct role *a, const struct role *b, const char *path, const struct node *of_a,
                   const struct node *of_b, struct problems *problems)
{
    const char *line = of_a->place.line ? arena_printf(problems->arena, " (line %d)", of_a->place.line) : "";
    problems_add(problems, of_b->place,
                 "%s and %s%s share a host, but tune '%s' differently; give both the same value, or a host each",
                 b->title, a->title, line, path);
}

/* PATH leads to both nodes, and is NULL at the top. */
static void compare(const struct role *a, const struct role *b, const char *path, const struct node *of_a,
                    const struct node *of_b, struct arena *arena, struct problems *problems)
{
    if (!of_a || !of_b || node_equal(of_a, of_b))
        return;
    if (of_a->type != NODE_MAP || of_b->type != NODE_MAP) {
        report(a, b, path, of_a, of_b, problems);
        return;
    }
    /* Joined, the settings of the one that names no interface would go to the other's. */
    if (of_a->count && of_b->count && !node_get(of_a, "interface") != !node_get(of_b, "interface"))
        report(a, b, arena_printf(arena, "%s.interface", path), of_a, of_b, problems);
    for (size_t i = 0; i < of_a->count; i++) {
        const char *key = of_a->items[i]->key;
        compare(a, b, path ? arena_printf(arena, "%s.%s", path, key) : key, of_a->items[i], node_get(of_b, key), arena,
                problems);
    }
}

void host_tunings_check(const struct role *a, const struct role *b, struct problems *problems)
{
    struct arena arena = {0};
    compare(a, b, NULL, a->tune, b->tune, &arena, problems);
    arena_release(&arena);
}
