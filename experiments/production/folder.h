/* The files of an export, in memory until all are known. */
#ifndef EXPERIMENTS_PRODUCTION_FOLDER_H
#define EXPERIMENTS_PRODUCTION_FOLDER_H

#include "base/buffer.h"

struct folder_file {
    const char *path; /* within the folder */
    const char *bytes;
    size_t length;
    unsigned mode;
};

/* Set `arena` and leave the rest zero. */
struct folder {
    struct arena *arena;
    struct folder_file *files;
    size_t count;
};

/* Takes CONTENT over, and leaves it released. */
void folder_add(struct folder *folder, const char *path, unsigned mode, struct buffer *content);
/* PATH must be new, empty, or an earlier export. The files of that one go, and any others stay. */
bool folder_write(const struct folder *folder, const char *path, struct error *err);

#endif
