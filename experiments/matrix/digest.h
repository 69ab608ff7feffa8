/* SHA-256 of bytes, local files and source folders, in hex. Results live in the arena. */
#ifndef EXPERIMENTS_MATRIX_DIGEST_H
#define EXPERIMENTS_MATRIX_DIGEST_H

#include "base/arena.h"

const char *digest_bytes(struct arena *arena, const void *bytes, size_t length);
/* As sha256sum gives it. What cannot be read is ERROR_INPUT, here and below. */
bool digest_file(struct arena *arena, const char *path, const char **hex, struct error *err);

enum digest_links {
    DIGEST_LINKS_KEPT,     /* a link counts by its text, as in a run's identity */
    DIGEST_LINKS_FOLLOWED, /* one that leads out of the folder counts by what it leads to */
};

struct folder_digest {
    const char **paths; /* relative and sorted, each folder before what it holds */
    size_t count;
    const char **linked; /* the followed links to files; one to a folder is among the paths, as "LINK/." */
    size_t linked_count;
    const char *hex; /* of the paths, the contents, the targets of links, and which files are executable */
};

/* Leaves out .git, perfexp's databases and reports, whatever is no file, folder or link, and the file MATRIX (which may
 * be NULL), so that neither a run nor an edited comment changes the result. */
bool digest_folder(struct arena *arena, const char *folder, const char *matrix, enum digest_links links,
                   struct folder_digest *digest, struct error *err);
/* digest_folder or digest_file, whichever PATH needs. */
bool digest_path(struct arena *arena, const char *path, const char *matrix, enum digest_links links, const char **hex,
                 struct error *err);

#endif
