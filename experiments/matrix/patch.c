#include "experiments/matrix/patch.h"

#include <string.h>

/* A copy of SHAPE that holds ITEMS_OF's items, with room for MORE. */
static struct node *copy_with_room(const struct node *shape, const struct node *items_of, size_t more,
                                   struct arena *arena)
{
    struct node *copy = ARENA_NEW(arena, struct node, 1);
    *copy = *shape;
    copy->tag = NODE_PLAIN;
    copy->count = node_count(items_of);
    copy->items = ARENA_NEW(arena, struct node *, copy->count + more);
    if (items_of && copy->count > 0)
        memcpy(copy->items, items_of->items, copy->count * sizeof *copy->items);
    return copy;
}

static void apply_to_key(struct node *map, size_t *inherited, const struct node *patch, struct arena *arena)
{
    size_t at = 0;
    while (at < *inherited && strcmp(map->items[at]->key, patch->key) != 0)
        at++;
    bool found = at < *inherited;
    struct node *result = (struct node *)patch_apply(found ? map->items[at] : NULL, patch, arena);
    if (result) {
        map->items[found ? at : map->count++] = result;
    } else if (found) {
        memmove(&map->items[at], &map->items[at + 1], (--map->count - at) * sizeof *map->items);
        --*inherited;
    }
}

const struct node *patch_apply(const struct node *base, const struct node *patch, struct arena *arena)
{
    if (patch->tag == NODE_UNSET)
        return NULL;
    if (patch->type == NODE_SCALAR)
        return patch->tag == NODE_PLAIN ? patch : copy_with_room(patch, NULL, 0, arena);
    bool builds_on_base = base && base->type == patch->type && patch->tag == NODE_PLAIN;
    const struct node *kept = builds_on_base ? base : NULL;
    struct node *result = copy_with_room(kept ? kept : patch, kept, patch->count, arena);
    size_t inherited = result->count;
    for (size_t i = 0; i < patch->count; i++) {
        if (patch->type == NODE_LIST)
            result->items[result->count++] = patch->items[i];
        else
            apply_to_key(result, &inherited, patch->items[i], arena);
    }
    /* A patch that only removes, or says nothing, must not bring a section into being, nor undo a `none`. */
    bool adds_nothing = !builds_on_base && patch->tag == NODE_PLAIN && result->count == 0;
    return adds_nothing && (base || patch->count > 0) ? base : result;
}

bool patch_clash(const struct node *a, const struct node *b, struct patch_clash *clash, struct arena *arena)
{
    bool both_add = a->tag == NODE_PLAIN && b->tag == NODE_PLAIN && a->type == b->type && a->type != NODE_SCALAR;
    if (!both_add) {
        struct node untagged = *b; /* on a scalar, !replace changes nothing */
        if (a->type == NODE_SCALAR && a->tag != NODE_UNSET && b->tag != NODE_UNSET)
            untagged.tag = a->tag;
        if (clash)
            *clash = (struct patch_clash){a, b, NULL};
        return !node_equal(a, &untagged);
    }
    for (size_t i = 0; a->type == NODE_MAP && i < a->count; i++) {
        const char *key = a->items[i]->key;
        const struct node *other = node_get(b, key);
        if (!other || !patch_clash(a->items[i], other, clash, arena))
            continue;
        if (clash)
            clash->key = clash->key ? arena_printf(arena, "%s.%s", key, clash->key) : key;
        return true;
    }
    return false;
}

void patch_check(const struct node *patch, struct problems *problems)
{
    if (patch->tag != NODE_PLAIN)
        return;
    if (patch->type == NODE_LIST && patch->count == 0)
        problems_add(problems, patch->place,
                     "a bare [] in a patch appends nothing; write !replace [] to empty '%s', or !unset to remove it",
                     patch->key);
    for (size_t i = 0; patch->type == NODE_MAP && i < patch->count; i++)
        patch_check(patch->items[i], problems);
}

void patch_refuse_tags(const struct node *node, struct problems *problems)
{
    if (node->tag != NODE_PLAIN)
        problems_add(problems, node->place, "%s works only on a key of a factor's patch; remove it",
                     node->tag == NODE_UNSET ? "!unset" : "!replace");
    for (size_t i = 0; i < node->count; i++)
        patch_refuse_tags(node->items[i], problems);
}
