/* The settings tree: what a matrix or a test bed file says, with the place where it says it. Nodes live in an arena.
 * A scalar is text; a schema (base/schema.h) gives it a type. Every reader here takes NULL as "not there". */
#ifndef BASE_TREE_H
#define BASE_TREE_H

#include <stdint.h>

#include "base/buffer.h"

struct place {
    const char *file; /* or a flag, such as "--set" */
    int line, column; /* from 1; 0 where there is none */
};

enum node_type {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
};

enum node_tag {
    NODE_PLAIN,
    NODE_REPLACE, /* !replace, in a patch */
    NODE_UNSET,   /* !unset, in a patch */
};

struct node {
    enum node_type type;
    enum node_tag tag;
    struct place place;
    const char *key; /* its name in the mapping that holds it, or NULL */
    struct place key_place;
    const char *text;    /* of a scalar */
    struct node **items; /* of a list or a mapping, in the file's order; grown by node_add */
    size_t count;
};

struct node *node_new(struct arena *arena, enum node_type type, struct place place);
struct node *node_scalar(struct arena *arena, const char *text, struct place place);
/* Appends CHILD, under KEY in a mapping. Returns CHILD. */
struct node *node_add(struct arena *arena, struct node *parent, const char *key, struct node *child);
/* Copies the nodes and shares their text. */
struct node *node_copy(struct arena *arena, const struct node *node);

const struct node *node_get(const struct node *map, const char *key);
size_t node_count(const struct node *node);

/* The scalar under KEY, or FALLBACK. The typed readers are for trees that a schema has passed. */
const char *node_text(const struct node *map, const char *key, const char *fallback);
int64_t node_integer(const struct node *map, const char *key, int64_t fallback); /* counts such as 10k too */
double node_number(const struct node *map, const char *key, double fallback);
double node_seconds(const struct node *map, const char *key, double fallback);
double node_share(const struct node *map, const char *key, double fallback); /* 5% is 0.05 */
bool node_switch(const struct node *map, const char *key, bool fallback);

/* The order of a mapping's keys, and places, do not count. */
bool node_equal(const struct node *a, const struct node *b);
/* Writes JSON in which every scalar is a string. With SORTED, equal trees give equal text. */
void node_write(struct buffer *out, const struct node *node, bool sorted);

#endif
