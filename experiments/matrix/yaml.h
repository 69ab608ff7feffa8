/* YAML to base's tree. No other module sees libyaml. */
#ifndef EXPERIMENTS_MATRIX_YAML_H
#define EXPERIMENTS_MATRIX_YAML_H

#include "base/problems.h"

enum {
    YAML_MAX_BYTES = 1 << 20,
    YAML_MAX_DEPTH = 64,
    YAML_MAX_NODES = 100000,      /* with aliases expanded */
    YAML_MAX_EXPANDED = 16 << 20, /* bytes of text, likewise */
};

/* One document, with aliases and << expanded, in problems->arena. FILE names it in places, and one that starts with
 * "--" is a flag, whose places have no line. NULL if there is no tree to be had; mistakes that leave one, such as a
 * repeated key, are only added to PROBLEMS. */
struct node *yaml_read(const char *file, const char *text, size_t length, struct problems *problems);
/* Reads the file PATH, and gives its text too. A file that cannot be read is a problem at ASKED_AT. */
struct node *yaml_read_file(const char *path, struct place asked_at, const char **text, struct problems *problems);
/* Removes the top-level keys that start with a dot, which only hold anchors. */
void yaml_drop_anchor_holders(struct node *root, struct arena *arena);

#endif
