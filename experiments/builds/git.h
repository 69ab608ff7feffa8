/* Commits of git repositories, kept as archives in the controller's cache. */
#ifndef EXPERIMENTS_BUILDS_GIT_H
#define EXPERIMENTS_BUILDS_GIT_H

#include "base/arena.h"

/* REPOSITORY as the file OWNER means it: a URL stays, and a local path starts at OWNER's folder. */
const char *git_location(struct arena *arena, const char *owner, const char *repository);

struct git_commit {
    const char *id, *subject;
};

/* Gives the COMMIT that REF stands for now, and the PATH of a tar archive of it with its submodules. A full commit id
 * that the cache has needs no network. */
bool git_archive(struct arena *arena, const char *location, const char *ref, struct git_commit *commit,
                 const char **path, struct error *err);
/* FROM, and each commit after it up to TO. A merge stands for the branch that it brought in. */
bool git_line(struct arena *arena, const char *location, const char *from, const char *to, struct git_commit **commits,
              size_t *count, struct error *err);

#endif
