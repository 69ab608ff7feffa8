/* Dotted keys, as --set and a sweep's `set` give them. Names of the user's choice may hold dots themselves, as in
 * tune.sysctl.net.core.somaxconn, so it takes the rows to say where one ends. Double quotes settle any doubt. */
#ifndef EXPERIMENTS_MATRIX_KEY_PATH_H
#define EXPERIMENTS_MATRIX_KEY_PATH_H

#include "base/schema.h"

struct key_path {
    const char **keys;
    size_t count;
    const struct schema *row; /* of the last key */
};

/* Splits TEXT, a key below ROOT. A mistake is a problem at PLACE. */
bool key_path_parse(const struct schema *root, const char *text, struct place place, struct key_path *path,
                    struct problems *problems);
/* A patch that replaces the key by VALUE, which it takes over. A scalar where a list is due is its one item. */
struct node *key_path_patch(const struct key_path *path, struct node *value, struct arena *arena);
/* Does the same to TREE in place, and leaves the tags in the rest of it alone. */
void key_path_assign(const struct key_path *path, struct node *tree, struct node *value, struct arena *arena);

#endif
