#include "experiments/builds/git.h"

#include <string.h>

#include "base/child.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"

enum {
    FETCH_TIMEOUT_S = 3600
};

extern const struct embedded_file builds_files[];

const char *git_location(struct arena *arena, const char *owner, const char *repository)
{
    bool remote = repository[strcspn(repository, ":/")] == ':'; /* git's own rule, which covers host:path */
    return remote ? repository : file_beside(arena, owner, repository);
}

bool git_archive(struct arena *arena, const char *location, const char *ref, const char **commit, const char **path,
                 struct error *err)
{
    const char *git, *folder, *script = embedded_text(builds_files, "experiments/builds/git.sh");
    if (!child_find(arena, "git", "git", &git, err) || !file_cache_folder(arena, "sources", &folder, err))
        return false;
    struct buffer out = {0};
    int status;
    bool ok = child_run((const char *const[]){"/bin/sh", "-c", script, "git", location, ref, folder, NULL},
                        FETCH_TIMEOUT_S, &out, &status, err);
    const char *words = text_last_words(arena, buffer_text(&out));
    *commit = text_trim(buffer_finish(&out, arena));
    if (ok && status != 0)
        return error_input(err, "cannot get '%s' from the git repository: %s; check 'git' and 'ref'", ref, words);
    *path = arena_printf(arena, "%s/git-%s.tar.gz", folder, *commit);
    return ok;
}
