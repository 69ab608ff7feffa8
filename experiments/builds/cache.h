/* One build on one host: found in the host's cache, or made and put there. cache.sh is the host's side. */
#ifndef EXPERIMENTS_BUILDS_CACHE_H
#define EXPERIMENTS_BUILDS_CACHE_H

#include "experiments/builds/source.h"
#include "experiments/builds/spec.h"

/* Fills BUILD from ARENA, and succeeds and fails as builder_make does. */
bool cache_obtain(struct arena *arena, const struct build_request *request, const struct build_spec *spec,
                  const struct build_source *source, struct build *build, struct error *err);

#endif
