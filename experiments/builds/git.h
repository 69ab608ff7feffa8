/* Commits of git repositories, kept as archives in the controller's cache. */
#ifndef EXPERIMENTS_BUILDS_GIT_H
#define EXPERIMENTS_BUILDS_GIT_H

#include "base/arena.h"

/* REPOSITORY as the file OWNER means it: a URL stays, and a local path starts at OWNER's folder. */
const char *git_location(struct arena *arena, const char *owner, const char *repository);
/* Gives the COMMIT that REF stands for now, and the PATH of a tar archive of it with its submodules. A full commit id
 * that the cache has needs no network. */
bool git_archive(struct arena *arena, const char *location, const char *ref, const char **commit, const char **path,
                 struct error *err);

#endif
