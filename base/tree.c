#include "base/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

struct node *node_new(struct arena *arena, enum node_type type, struct place place)
{
    struct node *node = ARENA_NEW(arena, struct node, 1);
    *node = (struct node){.type = type, .place = place, .key_place = place};
    return node;
}

struct node *node_scalar(struct arena *arena, const char *text, struct place place)
{
    struct node *node = node_new(arena, NODE_SCALAR, place);
    node->text = text;
    return node;
}

struct node *node_add(struct arena *arena, struct node *parent, const char *key, struct node *child)
{
    child->key = key;
    *ARENA_PUSH(arena, parent->items, parent->count) = child;
    return child;
}

struct node *node_copy(struct arena *arena, const struct node *node)
{
    struct node *copy = ARENA_NEW(arena, struct node, 1);
    *copy = *node;
    copy->items = NULL;
    copy->count = 0;
    for (size_t i = 0; i < node->count; i++)
        node_add(arena, copy, node->items[i]->key, node_copy(arena, node->items[i]));
    return copy;
}

const struct node *node_get(const struct node *map, const char *key)
{
    for (size_t i = 0; map && map->type == NODE_MAP && i < map->count; i++)
        if (strcmp(map->items[i]->key, key) == 0)
            return map->items[i];
    return NULL;
}

size_t node_count(const struct node *node)
{
    return node ? node->count : 0;
}

const char *node_text(const struct node *map, const char *key, const char *fallback)
{
    const struct node *node = node_get(map, key);
    return node && node->type == NODE_SCALAR ? node->text : fallback;
}

int64_t node_integer(const struct node *map, const char *key, int64_t fallback)
{
    const char *text = node_text(map, key, "");
    int64_t value;
    return units_parse_integer(text, &value) || units_parse_count(text, &value) ? value : fallback;
}

double node_number(const struct node *map, const char *key, double fallback)
{
    double value;
    return units_parse_number(node_text(map, key, ""), &value) ? value : fallback;
}

double node_seconds(const struct node *map, const char *key, double fallback)
{
    double value;
    return units_parse_duration(node_text(map, key, ""), &value) ? value : fallback;
}

double node_share(const struct node *map, const char *key, double fallback)
{
    double value;
    return units_parse_percent(node_text(map, key, ""), &value) ? value : fallback;
}

bool node_switch(const struct node *map, const char *key, bool fallback)
{
    bool value;
    return units_parse_switch(node_text(map, key, ""), &value) ? value : fallback;
}

bool node_equal(const struct node *a, const struct node *b)
{
    if (!a || !b)
        return a == b;
    if (a->type != b->type || a->tag != b->tag || a->count != b->count || !text_equal(a->text, b->text))
        return false;
    for (size_t i = 0; i < a->count; i++) {
        bool same_slot = a->type == NODE_LIST || text_equal(a->items[i]->key, b->items[i]->key);
        if (!node_equal(a->items[i], same_slot ? b->items[i] : node_get(b, a->items[i]->key)))
            return false;
    }
    return true;
}

static void write_string(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_printf(out, "\\%c", *text);
        else if ((unsigned char)*text < ' ')
            buffer_printf(out, "\\u%04x", (unsigned)*text);
        else
            buffer_add_char(out, *text);
    }
    buffer_add_char(out, '"');
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(const struct node *const *)a)->key, (*(const struct node *const *)b)->key);
}

static void write_items(struct buffer *out, const struct node *node, bool sorted)
{
    bool map = node->type == NODE_MAP;
    const struct node **items = memory_new(node->count, sizeof *items);
    for (size_t i = 0; i < node->count; i++)
        items[i] = node->items[i];
    if (map && sorted)
        qsort(items, node->count, sizeof *items, by_key);
    buffer_add_char(out, map ? '{' : '[');
    for (size_t i = 0; i < node->count; i++) {
        if (i)
            buffer_add_char(out, ',');
        if (map) {
            write_string(out, items[i]->key);
            buffer_add_char(out, ':');
        }
        node_write(out, items[i], sorted);
    }
    buffer_add_char(out, map ? '}' : ']');
    free(items);
}

void node_write(struct buffer *out, const struct node *node, bool sorted)
{
    if (!node) {
        buffer_add_text(out, "null");
        return;
    }
    if (node->tag != NODE_PLAIN)
        buffer_add_text(out, node->tag == NODE_REPLACE ? "{\"!replace\":" : "{\"!unset\":");
    if (node->type == NODE_SCALAR)
        write_string(out, node->text);
    else
        write_items(out, node, sorted);
    if (node->tag != NODE_PLAIN)
        buffer_add_char(out, '}');
}
