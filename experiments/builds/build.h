/* Builds: what a cell's `build` and `load.build` ask for, made on the host that runs it and cached there.
 *
 * CELL is always one resolved cell, with the sections `build`, `server` and `load` as the user gave them. The
 * defaults are filled in here, because they depend on one another. */
#ifndef EXPERIMENTS_BUILDS_BUILD_H
#define EXPERIMENTS_BUILDS_BUILD_H

#include "base/schema.h"
#include "remote/host/journal.h"

enum build_role {
    BUILD_SERVER, /* `build`, for the server's host */
    BUILD_LOAD,   /* `load.build`, for each client; or `build`, where there is no server to run it */
    BUILD_PROBE,  /* perfexp-load, for readiness probes: the load's own build if the load is perfexp-load */
};

/* The rows of a SCHEMA_EITHER: `none`, or a mapping. */
extern const struct schema build_forms[];

/* What the rows cannot see: keys that contradict one another, or the server or load tool. Touches no host. */
void build_check(const struct node *cell, struct problems *problems);
/* Text that two cells share exactly when they share the build, or NULL if the role needs none. */
const char *build_plan_key(struct arena *arena, const struct node *cell, enum build_role role);

struct build {
    const char *key;      /* its name in the host's cache */
    const char *folder;   /* BUILD_DIR */
    const char *program;  /* the path of perfexp-server or perfexp-load; NULL for other software */
    const char *compiler; /* the first line of `$CC --version`, or "" */
    const char *flags;    /* CFLAGS and LDFLAGS */
    const char *hash;     /* SHA-256 of the programs and libraries that it made; "" if there are none */
    const char *log;      /* of the build and its check, capped */
    const char *failure;  /* why it must not be measured, naming the host; NULL if it is good */
    bool cached;          /* an earlier run made it */
    double seconds;
};

/* Remembers one run's sources and builds. Owns all that it returns. */
struct builder;
struct builder *builder_open(void);
void builder_close(struct builder *builder);

/* Pins the cell's sources: hashes a folder, turns a git ref into a commit. Each source is pinned once, however many
 * cells name it. Touches no host. Call it for every cell before builder_identity and builder_make. */
bool builder_pin(struct builder *builder, const struct node *cell, struct error *err);
/* The pinned sources, for the run's identity. It does not depend on the order of the calls above. */
const char *builder_identity(struct builder *builder);

struct build_request {
    struct journal *journal; /* of the host that will run it */
    const struct node *cell;
    enum build_role role;
    const char *cell_name; /* for messages */
    double deadline_s;     /* for the build, and again for its check */
    /* Each is optional. */
    void (*on_start)(void *context, const struct host *host, const char *what); /* not for a cached build */
    bool (*on_build)(void *context, const struct host *host, const struct build *build, struct error *err);
    void (*on_warning)(void *context, const char *text); /* two different builds gave the same binary */
    void *context;
};

/* Finds or makes the build. *BUILD is NULL if the role needs none. A build that fails, or fails its check, is true
 * with `failure` set, so that other cells go on; false is a lost host, an interrupt, or a source that cannot be had.
 * on_build is called once for each distinct build and host. Asking again costs no round trip. */
bool builder_make(struct builder *builder, const struct build_request *request, const struct build **build,
                  struct error *err);

#endif
