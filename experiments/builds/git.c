#include "experiments/builds/git.h"

#include <string.h>

#include "base/child.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"

enum {
    FETCH_TIMEOUT_S = 3600
};

extern const struct embedded_file builds_files[];

const char *git_location(struct arena *arena, const char *owner, const char *repository)
{
    bool remote = repository[strcspn(repository, ":/")] == ':'; /* git's own rule, which covers host:path */
    return remote ? repository : file_beside(arena, owner, repository);
}

/* WORDS are the script's last three. ERROR_INPUT has only git's own words. */
static bool ask_git(struct arena *arena, const char *location, const char *const words[3], struct git_commit **commits,
                    size_t *count, struct error *err)
{
    const char *git, *folder, *script = embedded_text(builds_files, "experiments/builds/git.sh");
    if (!child_find(arena, "git", "git", &git, err) || !file_cache_folder(arena, "sources", &folder, err))
        return false;
    struct buffer out = {0};
    int status;
    bool ok = child_run(
        (const char *const[]){"/bin/sh", "-c", script, "git", location, folder, words[0], words[1], words[2], NULL},
        FETCH_TIMEOUT_S, &out, &status, err);
    const char *text = utf8_repaired(arena, buffer_text(&out), out.length);
    buffer_release(&out);
    if (!ok)
        return false;
    char **lines = text_split(arena, text, "\n", count);
    if (status != 0 || !*count)
        return error_input(err, "%s", text_last_words(arena, text));
    *commits = ARENA_NEW(arena, struct git_commit, *count);
    for (size_t i = 0; i < *count; i++) {
        size_t length = strcspn(lines[i], " ");
        (*commits)[i] = (struct git_commit){arena_copy(arena, lines[i], length), text_trim(lines[i] + length)};
    }
    return true;
}

bool git_archive(struct arena *arena, const char *location, const char *ref, struct git_commit *commit,
                 const char **path, struct error *err)
{
    struct git_commit *commits;
    size_t count;
    const char *folder;
    if (!ask_git(arena, location, (const char *const[]){"archive", ref, NULL}, &commits, &count, err)) {
        if (err->kind == ERROR_INPUT)
            error_cure(err, "check 'git' and 'ref'");
        return error_wrap(err, "cannot get '%s' from the git repository", ref);
    }
    if (!file_cache_folder(arena, "sources", &folder, err))
        return false;
    *commit = *commits;
    *path = arena_printf(arena, "%s/git-%s.tar.gz", folder, commit->id);
    return true;
}

bool git_line(struct arena *arena, const char *location, const char *from, const char *to, struct git_commit **commits,
              size_t *count, struct error *err)
{
    return ask_git(arena, location, (const char *const[]){"line", from, to}, commits, count, err) ||
           error_wrap(err, "cannot list the commits of the git repository");
}
