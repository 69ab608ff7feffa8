/* Builds: what a role's `build` asks for, made on the host that runs it and cached there. The defaults are filled in
 * here, because they depend on what the role runs. */
#ifndef EXPERIMENTS_BUILDS_BUILD_H
#define EXPERIMENTS_BUILDS_BUILD_H

#include "experiments/design/design.h"
#include "experiments/roles/deployment.h"
#include "experiments/roles/listener.h"
#include "store/rows/run.h"

/* The rows of a SCHEMA_EITHER: `none`, or a mapping. */
extern const struct schema build_forms[];

/* What the rows cannot see: keys that contradict one another, or what the role runs. Touches no host. */
void build_check(const struct role *role, struct problems *problems);
/* Text that two roles have in common exactly when they share the build, or NULL if the role needs none. */
const char *build_plan_key(struct arena *arena, const struct role *role);
/* How many layouts of its build there are, or 0 if it needs none. */
size_t build_layouts(const struct role *role);
/* CLIENT as the role that builds perfexp-load for readiness probes. That is its own build, if it makes perfexp-load. */
struct role build_probe_role(const struct role *client);

struct build {
    const char *host, *role; /* their names; a client's role is "load" */
    const char *cell;        /* the first that needed it */
    const char *key;         /* its name in the host's cache */
    const char *folder;      /* BUILD_DIR */
    const char *program;     /* the path of perfexp-server or perfexp-load; NULL for other software */
    const char *compiler;    /* the first line of `$CC --version`, or "" */
    const char *flags;       /* CFLAGS and LDFLAGS */
    const char *hash;        /* SHA-256 of the programs and libraries that it made; "" if there are none */
    const char *code;        /* with several layouts, SHA-256 of only the machine code in those; else NULL */
    size_t layout;           /* from 1; 0 without the key `layouts` */
    const char *log;         /* of the build and its check, capped */
    const char *failure;     /* why it must not be measured, naming the host; NULL if it is good */
};

/* Remembers one run's sources and builds. Owns all that it returns. */
struct builder;
struct builder *builder_open(void);
void builder_close(struct builder *builder);

/* Pins the sources of the plan's cells: hashes a folder, turns a git ref into a commit. Each source is pinned once,
 * however many cells name it. Touches no host. Call it before builder_identity and builder_make. */
bool builder_pin(struct builder *builder, const struct plan *plan, struct error *err);
/* The pinned sources, for the run's identity. It does not depend on the order of the cells. */
const char *builder_identity(struct builder *builder);
const struct store_source *builder_commits(struct builder *builder, size_t *count);

struct build_request {
    const struct role *role;
    struct journal *journal; /* of the host that will run it */
    const char *cell_name;   /* for messages */
    double deadline_s;       /* for the build, and again for its check */
    const struct listener *listener;
    size_t round; /* which chooses among its layouts; 0 is like 1 */
};

/* Finds or makes the build. *BUILD is NULL if the role needs none. A build that fails, or fails its check, is true
 * with `failure` set, so that other cells go on; false is a lost host, an interrupt, or a source that cannot be had.
 * Every layout is made, and if one fails, all do. Asking again costs no round trip. */
bool builder_make(struct builder *builder, const struct build_request *request, const struct build **build,
                  struct error *err);

#endif
