#include "experiments/matrix/key_path.h"

#include <string.h>

#include "base/text.h"
#include "experiments/matrix/yaml.h"

static const struct schema any_row = {.type = SCHEMA_ANY};

/* The row that ROW gives to KEY by that very name, in any of its forms. SPELLING is offered the names. */
static const struct schema *fixed_row(const struct schema *row, const char *key, struct spelling *spelling)
{
    bool has_rows = row->type == SCHEMA_MAP || row->type == SCHEMA_EITHER;
    for (const struct schema *inner = row->rows; has_rows && inner->type != SCHEMA_END; inner++) {
        if (row->type == SCHEMA_MAP && text_equal(inner->name, key))
            return inner;
        if (row->type == SCHEMA_MAP && spelling)
            spelling_offer(spelling, inner->name);
        const struct schema *found = row->type == SCHEMA_EITHER ? fixed_row(inner, key, spelling) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* The row that ROW gives to a name of the user's choice, or NULL if it takes none. */
static const struct schema *free_row(const struct schema *row)
{
    if (row->type == SCHEMA_NAMED || row->type == SCHEMA_ANY)
        return row->each ? row->each : &any_row;
    const struct schema *found = NULL;
    for (size_t i = 0; row->type == SCHEMA_EITHER && !found && row->rows[i].type != SCHEMA_END; i++)
        found = free_row(&row->rows[i]);
    return found;
}

/* The length of the name that starts TEXT: up to the first dot after which a key of EACH follows. */
static size_t name_length(const struct schema *each, const char *text)
{
    size_t length = strcspn(text, ".");
    if (each->dotless || (each->type != SCHEMA_ANY && free_row(each)))
        return length;
    struct arena scratch = {0};
    while (text[length]) {
        size_t next = strcspn(text + length + 1, ".");
        if (fixed_row(each, arena_copy(&scratch, text + length + 1, next), NULL))
            break;
        length += 1 + next;
    }
    arena_release(&scratch);
    return length;
}

/* Takes the next key off *REST. */
static const char *take_key(const struct schema *row, const char **rest, struct arena *arena)
{
    const char *start = *rest, *close = *start == '"' ? strchr(start + 1, '"') : NULL;
    if (close && (close[1] == '.' || !close[1])) {
        *rest = close + 1;
        return arena_copy(arena, start + 1, (size_t)(close - start) - 1);
    }
    size_t length = strcspn(start, ".");
    if (!fixed_row(row, arena_copy(arena, start, length), NULL) && free_row(row))
        length = name_length(free_row(row), start);
    *rest = start + length;
    return arena_copy(arena, start, length);
}

bool key_path_parse(const struct schema *root, const char *text, struct place place, struct key_path *path,
                    struct problems *problems)
{
    *path = (struct key_path){.row = root};
    for (const char *rest = text;; rest++) {
        const char *key = take_key(path->row, &rest, problems->arena);
        struct spelling spelling = {.typed = key};
        const struct schema *row = fixed_row(path->row, key, &spelling);
        if (!row && *key && path->count < YAML_MAX_DEPTH)
            row = free_row(path->row);
        if (!row) {
            problems_add(problems, place, "unknown key '%s' in '%s'%s", key, text,
                         spelling.best ? spelling_hint(&spelling, problems->arena)
                                       : "; write a path of keys such as load.connections");
            return false;
        }
        *ARENA_PUSH(problems->arena, path->keys, path->count) = key;
        path->row = row;
        if (!*rest)
            return true;
    }
}

static struct node *as_due(const struct schema *row, struct node *value, struct arena *arena)
{
    if (value->type != NODE_SCALAR || value->tag == NODE_UNSET || row->type != SCHEMA_LIST)
        return value;
    struct node *list = node_new(arena, NODE_LIST, value->place);
    value->tag = NODE_PLAIN;
    if (*value->text)
        node_add(arena, list, NULL, value);
    return list;
}

struct node *key_path_patch(const struct key_path *path, struct node *value, struct arena *arena)
{
    struct node *patch = as_due(path->row, value, arena);
    if (patch->type != NODE_SCALAR)
        patch->tag = NODE_REPLACE;
    for (size_t i = path->count; i-- > 0;) {
        struct node *parent = node_new(arena, NODE_MAP, value->place);
        node_add(arena, parent, path->keys[i], patch);
        patch = parent;
    }
    return patch;
}

/* Puts VALUE under KEY, in the place of what is there. A NULL VALUE removes the key. */
static void put(struct node *map, const char *key, struct node *value, struct arena *arena)
{
    struct node old = *map;
    map->items = NULL;
    map->count = 0;
    for (size_t i = 0; i < old.count; i++) {
        struct node *item = text_equal(old.items[i]->key, key) ? value : old.items[i];
        if (item)
            node_add(arena, map, old.items[i]->key, item);
    }
    if (value && !node_get(&old, key))
        node_add(arena, map, key, value);
}

void key_path_assign(const struct key_path *path, struct node *tree, struct node *value, struct arena *arena)
{
    bool removes = value->tag == NODE_UNSET;
    for (size_t i = 0; i + 1 < path->count; i++) {
        struct node *inner = (struct node *)node_get(tree, path->keys[i]);
        if (!inner || inner->type != NODE_MAP) {
            if (removes)
                return;
            inner = node_new(arena, NODE_MAP, value->place);
            put(tree, path->keys[i], inner, arena);
        }
        tree = inner;
    }
    put(tree, path->keys[path->count - 1], removes ? NULL : as_due(path->row, value, arena), arena);
}
