#include "remote/testbeds/ec2/xml.h"

#include <expat.h>

struct reader {
    struct arena *arena;
    struct open_element {
        struct node *node;
        struct open_element *parent;
    } * open;
    struct buffer text;
};

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct reader *reader = context;
    struct node *node = node_new(reader->arena, NODE_MAP, (struct place){0});
    node_add(reader->arena, reader->open->node, arena_text(reader->arena, name), node);
    struct open_element *element = ARENA_NEW(reader->arena, struct open_element, 1);
    *element = (struct open_element){node, reader->open};
    reader->open = element;
    buffer_release(&reader->text);
}

static void on_text(void *context, const char *text, int length)
{
    buffer_add(&((struct reader *)context)->text, text, (size_t)length);
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct reader *reader = context;
    struct node *node = reader->open->node;
    if (node->count == 0) {
        node->type = NODE_SCALAR;
        node->text = buffer_finish(&reader->text, reader->arena);
    }
    reader->open = reader->open->parent;
}

const struct node *xml_read(const struct buffer *text, struct arena *arena)
{
    struct open_element document = {node_new(arena, NODE_MAP, (struct place){0}), NULL};
    struct reader reader = {.arena = arena, .open = &document};
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        memory_exhausted();
    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    bool whole = XML_Parse(parser, buffer_text(text), (int)text->length, XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(parser);
    buffer_release(&reader.text);
    return whole ? document.node->items[0] : NULL;
}
