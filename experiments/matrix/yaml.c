#include "experiments/matrix/yaml.h"

#include <search.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/matrix/syntax.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define UNSET_TAG "!unset"
/* libyaml wants a space between a tag and a closing brace, though YAML does not. Where it stops at `!unset}`, the tag
 * is overwritten with this one, which leaves the room and keeps the columns, and the text is read again. */
#define SHORT_UNSET_TAG "!-"

enum {
    MAX_BYTES_READ_AGAIN = 2 * YAML_MAX_BYTES
};

struct reader {
    yaml_parser_t parser;
    const char *file;
    char *text;
    size_t length;
    struct problems *problems;
    void *anchors; /* a tsearch tree of nodes, each under its anchor's name as key */
    size_t nodes, text_bytes;
    bool may_mend, mended;
};

static struct node *read_node(struct reader *reader, const yaml_event_t *event, int depth);

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct node *)a)->key, ((const struct node *)b)->key);
}

static void keep(void *node)
{
    (void)node; /* the arena owns it */
}

/* Adds NODE unless its key is there. Returns the slot of whichever node has the key. */
static const struct node **set_add(void **set, const struct node *node)
{
    const struct node **slot = tsearch(node, set, by_key);
    if (!slot)
        memory_exhausted();
    return slot;
}

static struct place place_at(const struct reader *reader, yaml_mark_t mark)
{
    if (text_starts(reader->file, "--"))
        return (struct place){.file = reader->file};
    return (struct place){reader->file, (int)mark.line + 1, (int)mark.column + 1};
}

static void report_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        memory_exhausted();
    char *start = reader->text + syntax_offset(reader->text, parser->context_mark);
    if (reader->may_mend && parser->error == YAML_SCANNER_ERROR && text_starts(start, UNSET_TAG "}")) {
        memset(start, ' ', strlen(UNSET_TAG));
        memcpy(start, SHORT_UNSET_TAG, sizeof SHORT_UNSET_TAG - 1);
        reader->mended = true;
        return;
    }
    yaml_mark_t mark;
    const char *message = syntax_explain(parser, reader->text, &mark, reader->problems->arena);
    problems_add(reader->problems, place_at(reader, mark), "%s", message);
}

static bool next_event(struct reader *reader, yaml_event_t *event)
{
    if (yaml_parser_parse(&reader->parser, event))
        return true;
    report_syntax(reader);
    return false;
}

/* Counts one more node, which holds BYTES of text, against the limits. */
static bool within_limits(struct reader *reader, struct place place, int depth, size_t bytes)
{
    reader->text_bytes += bytes;
    if (depth > YAML_MAX_DEPTH)
        problems_add(reader->problems, place, "the nesting passes the depth limit of %d; flatten it", YAML_MAX_DEPTH);
    else if (++reader->nodes > YAML_MAX_NODES)
        problems_add(reader->problems, place, "with aliases expanded, this passes the limit of %s nodes; use fewer",
                     units_grouped(YAML_MAX_NODES).text);
    else if (reader->text_bytes > YAML_MAX_EXPANDED)
        problems_add(reader->problems, place,
                     "with aliases expanded, this passes the limit of %d MiB of text; use "
                     "fewer, or move long text to a file",
                     YAML_MAX_EXPANDED >> 20);
    else
        return true;
    return false;
}

static bool copy_within_limits(struct reader *reader, const struct node *node, struct place alias, int depth)
{
    size_t bytes = (node->text ? strlen(node->text) : 0) + (node->key ? strlen(node->key) : 0);
    bool ok = within_limits(reader, alias, depth + (node->type != NODE_SCALAR), bytes);
    for (size_t i = 0; ok && i < node->count; i++)
        ok = copy_within_limits(reader, node->items[i], alias, depth + 1);
    return ok;
}

static struct node *read_alias(struct reader *reader, const char *name, struct place place, int depth)
{
    struct node *const *anchor = tfind(&(struct node){.key = name}, &reader->anchors, by_key);
    if (!anchor) {
        problems_add(reader->problems, place,
                     "no anchor '&%s' ends before this alias; define it above, or put text "
                     "that starts with * in quotes",
                     name);
        return NULL;
    }
    if (!copy_within_limits(reader, *anchor, place, depth))
        return NULL;
    struct node *copy = node_copy(reader->problems->arena, *anchor);
    copy->key = NULL;
    return copy;
}

static void read_tag(struct reader *reader, struct node *node, const char *tag)
{
    if (text_equal(tag, "!replace"))
        node->tag = NODE_REPLACE;
    else if (text_equal(tag, UNSET_TAG) || text_equal(tag, SHORT_UNSET_TAG))
        node->tag = NODE_UNSET;
    else if (tag && !text_equal(tag, YAML_STR_TAG) && !text_equal(tag, YAML_SEQ_TAG) && !text_equal(tag, YAML_MAP_TAG))
        problems_add(reader->problems, node->place,
                     "unknown tag '%s'; the tags are !replace and !unset, and text that starts with ! needs quotes",
                     tag);
    if (node->tag == NODE_UNSET && (node->type != NODE_SCALAR || *node->text))
        problems_add(reader->problems, node->place, "!unset takes no value; remove the value, or use !replace");
}

/* Reads the next item of a list or a mapping. At the end of that, *ITEM is NULL. */
static bool read_item(struct reader *reader, int depth, struct node **item, bool *is_merge)
{
    yaml_event_t event;
    if (!next_event(reader, &event))
        return false;
    bool end = event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
    *item = end ? NULL : read_node(reader, &event, depth);
    if (is_merge)
        *is_merge = event.type == YAML_SCALAR_EVENT && event.data.scalar.plain_implicit &&
                    text_equal((const char *)event.data.scalar.value, "<<");
    yaml_event_delete(&event);
    return end || *item;
}

static bool read_list(struct reader *reader, struct node *list, int depth)
{
    struct node *item;
    while (read_item(reader, depth, &item, NULL)) {
        if (!item)
            return true;
        node_add(reader->problems->arena, list, NULL, item);
    }
    return false;
}

/* A mapping's own keys win, and then the earlier of its sources. */
static void merge_from(struct reader *reader, struct node *map, void **keys, const struct node *source)
{
    for (size_t i = 0; source->type == NODE_LIST && i < source->count; i++)
        merge_from(reader, map, keys, source->items[i]);
    if (source->type == NODE_SCALAR)
        problems_add(reader->problems, source->place, "<< takes a mapping or a list of them, as in <<: *name");
    for (size_t i = 0; source->type == NODE_MAP && i < source->count; i++)
        if (*set_add(keys, source->items[i]) == source->items[i])
            node_add(reader->problems->arena, map, source->items[i]->key, source->items[i]);
}

struct member {
    struct node *value;
    bool is_merge;
};

static bool name_member(struct reader *reader, void **keys, const struct node *key, struct node *value)
{
    if (key->type != NODE_SCALAR || key->tag != NODE_PLAIN) {
        problems_add(reader->problems, key->place, "a key must be plain text; put it in quotes");
        return false;
    }
    value->key = key->text;
    value->key_place = key->place;
    const struct node *first = *set_add(keys, value);
    if (first != value)
        problems_add(reader->problems, key->place, "repeated key '%s' (first on line %d); keep one, or join the two",
                     key->text, first->key_place.line);
    return first == value;
}

static bool read_map(struct reader *reader, struct node *map, int depth)
{
    struct member *members = NULL, member;
    size_t count = 0;
    void *keys = NULL;
    struct node *key;
    bool ok;
    while ((ok = read_item(reader, depth, &key, &member.is_merge)) && key &&
           (ok = read_item(reader, depth, &member.value, NULL)) && member.value)
        if (name_member(reader, &keys, key, member.value))
            *ARENA_PUSH(reader->problems->arena, members, count) = member;
    /* Merged keys stand where << does, because the order of factors and levels has a meaning. */
    for (size_t i = 0; ok && i < count; i++) {
        if (members[i].is_merge)
            merge_from(reader, map, &keys, members[i].value);
        else
            node_add(reader->problems->arena, map, members[i].value->key, members[i].value);
    }
    tdestroy(keys, keep);
    return ok;
}

static struct node *finish_node(struct reader *reader, struct node *node, const yaml_char_t *tag,
                                const yaml_char_t *anchor)
{
    read_tag(reader, node, (const char *)tag);
    if (anchor) {
        struct node *named = arena_copy(reader->problems->arena, node, sizeof *node);
        named->key = arena_text(reader->problems->arena, (const char *)anchor);
        *set_add(&reader->anchors, named) = named;
    }
    return node;
}

static struct node *read_node(struct reader *reader, const yaml_event_t *event, int depth)
{
    struct arena *arena = reader->problems->arena;
    struct place place = place_at(reader, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, (const char *)event->data.alias.anchor, place, depth);
    if (event->type == YAML_SCALAR_EVENT) {
        size_t length = event->data.scalar.length;
        if (!within_limits(reader, place, depth, length))
            return NULL;
        struct node *node = node_scalar(arena, arena_copy(arena, event->data.scalar.value, length), place);
        if (strlen(node->text) != length)
            problems_add(reader->problems, place, "text cannot hold a NUL character; remove it");
        if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && syntax_has_false_space(node->text))
            problems_add(reader->problems, place, "%s", syntax_false_space);
        return finish_node(reader, node, event->data.scalar.tag, event->data.scalar.anchor);
    }
    if (!within_limits(reader, place, depth + 1, 0))
        return NULL;
    struct node *node = node_new(arena, event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST : NODE_MAP, place);
    if (node->type == NODE_LIST && read_list(reader, node, depth + 1))
        return finish_node(reader, node, event->data.sequence_start.tag, event->data.sequence_start.anchor);
    if (node->type == NODE_MAP && read_map(reader, node, depth + 1))
        return finish_node(reader, node, event->data.mapping_start.tag, event->data.mapping_start.anchor);
    return NULL;
}

/* Empty documents, which a stray --- makes, do not count. A file with no other is an empty mapping. */
static struct node *read_stream(struct reader *reader)
{
    struct node *root = NULL;
    yaml_event_t event;
    while (next_event(reader, &event)) {
        bool is_node = event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT ||
                       event.type == YAML_ALIAS_EVENT || (event.type == YAML_SCALAR_EVENT && event.data.scalar.length);
        bool end = event.type == YAML_STREAM_END_EVENT;
        if (is_node && root)
            problems_add(reader->problems, place_at(reader, event.start_mark),
                         "a second YAML document starts here; a file holds one, so remove the --- line");
        if (is_node)
            root = root ? NULL : read_node(reader, &event, 0);
        yaml_event_delete(&event);
        if (is_node && !root)
            return NULL;
        if (end)
            return root ? root : node_new(reader->problems->arena, NODE_MAP, place_at(reader, (yaml_mark_t){0}));
    }
    return NULL;
}

struct node *yaml_read(const char *file, const char *text, size_t length, struct problems *problems)
{
    if (length > YAML_MAX_BYTES) {
        problems_add(problems, (struct place){.file = file},
                     "this passes the limit of 1 MiB of YAML; move long text "
                     "to a file of its own");
        return NULL;
    }
    char *copy = arena_copy(problems->arena, text, length);
    size_t skipped = text_starts(copy, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (size_t read_again = 0;; read_again += length) {
        struct reader reader = {.file = file, .text = copy + skipped, .length = length - skipped, .problems = problems};
        reader.may_mend = read_again < MAX_BYTES_READ_AGAIN;
        if (!yaml_parser_initialize(&reader.parser))
            memory_exhausted();
        yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
        yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, reader.length);
        struct node *root = read_stream(&reader);
        yaml_parser_delete(&reader.parser);
        tdestroy(reader.anchors, keep);
        if (!reader.mended)
            return root;
    }
}

struct node *yaml_read_file(const char *path, struct place asked_at, const char **text, struct problems *problems)
{
    struct buffer content = {0};
    struct error err;
    struct node *root = NULL;
    /* A file over the limit goes on to yaml_read, which names the limit. */
    if (file_read(path, YAML_MAX_BYTES, &content, &err) || content.length > YAML_MAX_BYTES)
        root = yaml_read(path, buffer_text(&content), content.length, problems);
    else
        problems_add(problems, asked_at, "%s", err.message);
    *text = buffer_finish(&content, problems->arena);
    return root;
}

void yaml_drop_anchor_holders(struct node *root, struct arena *arena)
{
    if (root->type != NODE_MAP)
        return;
    struct node all = *root;
    root->items = NULL;
    root->count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (*all.items[i]->key != '.')
            node_add(arena, root, all.items[i]->key, all.items[i]);
}
