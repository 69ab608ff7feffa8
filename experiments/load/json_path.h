/* A path into a JSON value, such as jobs[0].read.clat_ns.percentile["99.000000"]. */
#ifndef EXPERIMENTS_LOAD_JSON_PATH_H
#define EXPERIMENTS_LOAD_JSON_PATH_H

#include <jansson.h>

#include "base/arena.h"

/* The keys and positions of PATH, followed by NULL; or NULL if it is no path. */
const char **json_path_steps(struct arena *arena, const char *path);
/* What STEPS lead to. If they lead nowhere, the result is NULL and *WHY_NOT says where they stopped. */
json_t *json_path_follow(struct arena *arena, json_t *value, const char *const *steps, const char **why_not);

#endif
