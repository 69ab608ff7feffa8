#include "experiments/bed/local_files.h"

#include "base/text.h"
#include "experiments/matrix/digest.h"

static bool compare(struct local_files *files, const char *path, const char *hex, struct error *err)
{
    struct arena *arena = &files->arena;
    if (!files->digests)
        files->digests = node_new(arena, NODE_MAP, (struct place){0});
    const char *first = node_text(files->digests, path, NULL);
    if (!first)
        node_add(arena, files->digests, arena_text(arena, path),
                 node_scalar(arena, arena_text(arena, hex), (struct place){0}));
    return !first || text_equal(first, hex) ||
           error_input(err,
                       "'%s' has changed since the run began; the same command resumes the run if you put it back, "
                       "and otherwise starts a new one",
                       path);
}

bool local_files_check(struct local_files *files, const char *path, struct error *err)
{
    struct arena arena = {0};
    const char *hex;
    bool ok = digest_path(&arena, path, files->matrix_path, DIGEST_LINKS_FOLLOWED, &hex, err) &&
              compare(files, path, hex, err);
    arena_release(&arena);
    return ok;
}
