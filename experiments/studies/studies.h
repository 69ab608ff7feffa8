/* Ready matrices: each YAML file in this folder is one, under the file's name. */
#ifndef EXPERIMENTS_STUDIES_STUDIES_H
#define EXPERIMENTS_STUDIES_STUDIES_H

#include "base/tree.h"

#define DEFAULT_STUDY "starter"

struct study {
    const char *name;
    const char *text; /* a matrix with an `about`, and a `testbed` that stands on one line */
};

/* The default first, then by name. */
struct study *studies_all(struct arena *arena, size_t *count);
/* The study's text, with hosts in place of its test bed. They are as for ssh(1); there may be no client.
 * SERVICES maps names to hosts. */
const char *study_on_hosts(const struct study *study, const char *server, const struct node *services,
                           const char *const *clients, size_t client_count, struct arena *arena);

#endif
