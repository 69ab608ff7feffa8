/* A build's source on the controller. Everything is fetched here and then uploaded, so hosts need no internet. */
#ifndef EXPERIMENTS_BUILDS_SOURCE_H
#define EXPERIMENTS_BUILDS_SOURCE_H

#include "base/schema.h"
#include "remote/host/host.h"
#include "store/rows/run.h"

/* The rows of a SCHEMA_EITHER: a folder, or a mapping. */
extern const struct schema source_forms[];
/* Refuses a mapping that is neither {url, sha256} nor {git, ref}. NODE may be NULL. */
void source_check(const struct node *node, struct problems *problems);

enum source_kind {
    SOURCE_EMPTY,
    SOURCE_OWN, /* the files of perfexp-server and perfexp-load, inside this program */
    SOURCE_FOLDER,
    SOURCE_ARCHIVE, /* of a URL or a commit, in the controller's cache */
};

struct build_source {
    enum source_kind kind;
    const char *id;             /* the same only for the same content */
    const char *path;           /* of the folder or the archive */
    const char *owner;          /* the file that names it */
    struct store_source commit; /* that a git ref stood for; else its `id` is NULL */
};

struct build_source source_own(struct arena *arena);
/* Hashes a folder, or fetches what the cache lacks. A NULL NODE is the empty source. */
bool source_pin(struct arena *arena, const struct node *node, struct build_source *source, struct error *err);
/* Copies it to the host: into the folder TREE, or for an archive, to the file ARCHIVE. */
bool source_upload(const struct build_source *source, struct host *host, const char *tree, const char *archive,
                   struct error *err);

#endif
