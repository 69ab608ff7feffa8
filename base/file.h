/* Local files. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdio.h>

#include "base/buffer.h"

/* Adds the file to OUT. One that cannot be read, or holds more than LIMIT bytes, is ERROR_INPUT. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/* Whether two names lead to one file. False if either is NULL or leads nowhere. */
bool file_same(const char *a, const char *b);
/* Like mkdir -p. */
bool file_make_folders(const char *path, struct error *err);
/* Like rm -rf. */
void file_remove_tree(const char *path);
/* Makes and returns $XDG_CACHE_HOME/perfexp/NAME. */
bool file_cache_folder(struct arena *arena, const char *name, const char **path, struct error *err);
/* PATH as it is meant when written inside the file OWNER: relative to OWNER's folder, with ~/ as the home folder. */
const char *file_beside(struct arena *arena, const char *owner, const char *path);

/* A file that appears whole or not at all: a failed write leaves what was there. */
struct output {
    FILE *stream;
    struct arena arena;
    const char *path, *target, *temporary;
};
/* A NULL or "-" PATH is standard output. After true, call output_commit or output_abandon. */
bool output_open(struct output *output, const char *path, struct error *err);
bool output_commit(struct output *output, struct error *err);
void output_abandon(struct output *output);
/* output_open, a write and output_commit. */
bool file_write(const char *path, const void *bytes, size_t length, struct error *err);

#endif
