#include "experiments/run/edits.h"

#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/word_list.h"
#include "experiments/matrix/digest.h"
#include "experiments/matrix/inputs.h"
#include "remote/testbeds/testbed.h"

enum {
    MAX_HASHED_BYTES = 64 * 1024 * 1024, /* a larger named file counts by its size and its time */
    MAX_NAMED = 6,
};

/* A host that is another machine has files of its own in these. */
static bool is_the_systems(const char *path)
{
    static const char *const folders[] = {"/usr/", "/bin/", "/sbin/", "/lib", "/etc/", "/var/", "/run/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (text_starts(path, folders[i]))
            return true;
    return false;
}

static bool add_named(struct edits *edits, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return true;
    struct input_file *file = ARENA_PUSH(edits->arena, edits->files, edits->count);
    *file = (struct input_file){path, path, .named = true, .modified = status.st_mtim};
    file->hex = arena_printf(edits->arena, "%lld-%lld", (long long)status.st_size, (long long)status.st_mtime);
    return status.st_size > MAX_HASHED_BYTES || digest_file(edits->arena, path, &file->hex, err);
}

bool edits_add_declared(struct edits *edits, const struct matrix *matrix, const char *path, struct error *err)
{
    struct arena *arena = edits->arena;
    char real[PATH_MAX];
    const char *folder =
        arena_printf(arena, "%s/", realpath(dirname(arena_text(arena, matrix->path)), real) ? real : "");
    struct input_file *file = ARENA_PUSH(arena, edits->files, edits->count);
    *file = (struct input_file){path, .name = text_starts(path, folder) ? path + strlen(folder) : path};
    return digest_path(arena, path, matrix->path, DIGEST_LINKS_FOLLOWED, &file->hex, err);
}

bool edits_open(struct edits *edits, const struct matrix *matrix, struct arena *arena, struct error *err)
{
    *edits = (struct edits){.arena = arena};
    struct matrix_inputs inputs = matrix_inputs(matrix, arena);
    for (size_t i = 0; i < inputs.declared.count; i++)
        if (!edits_add_declared(edits, matrix, inputs.declared.texts[i], err))
            return false;
    bool lab = text_equal(testbed_outline(matrix->testbeds[0]).kind, "lab");
    for (size_t i = 0; i < inputs.named.count; i++)
        if ((lab || !is_the_systems(inputs.named.texts[i])) && !add_named(edits, inputs.named.texts[i], err))
            return false;
    return true;
}

static const char *key_of(const struct edits *edits, const struct input_file *file)
{
    return arena_printf(edits->arena, "%s %s", file->named ? "named file" : "file", file->name);
}

bool edits_store(const struct edits *edits, struct store *store, int64_t run, struct error *err)
{
    bool ok = edits->count == 0 || store_begin(store, err);
    for (const struct input_file *file = edits->files; ok && file < edits->files + edits->count; file++) {
        const char *key = key_of(edits, file), *known;
        ok = store_get_state(store, run, key, edits->arena, &known, err) &&
             ((known && file->hex) || store_set_state(store, run, key, file->hex ? file->hex : "", err));
    }
    if (!ok)
        store_rollback(store);
    return ok && (edits->count == 0 || store_commit(store, err));
}

static void add_differing_keys(struct arena *arena, const char *path, json_t *old, json_t *new, struct word_list *keys)
{
    if (json_equal(old, new))
        return;
    if (!json_is_object(old) || !json_is_object(new)) {
        words_add(arena, keys, "%s", path);
        return;
    }
    const char *key, *dot = *path ? "." : "";
    json_t *value;
    json_object_foreach(new, key, value) add_differing_keys(arena, arena_printf(arena, "%s%s%s", path, dot, key),
                                                            json_object_get(old, key), value, keys);
    json_object_foreach(old, key, value)
    {
        if (!json_object_get(new, key))
            words_add(arena, keys, "%s%s%s", path, dot, key);
    }
}

bool edits_since(const struct edits *edits, struct store *store, const struct store_run *run, const char *resolved,
                 const char **changed, struct error *err)
{
    struct word_list all = {0};
    if (resolved && run->matrix_resolved) {
        json_t *old = json_loads(run->matrix_resolved, 0, NULL), *new = json_loads(resolved, 0, NULL);
        if (old && new)
            add_differing_keys(edits->arena, "", old, new, &all);
        json_decref(old);
        json_decref(new);
    }
    for (const struct input_file *file = edits->files; file < edits->files + edits->count; file++) {
        const char *then;
        if (!store_get_state(store, run->id, key_of(edits, file), edits->arena, &then, err))
            return false;
        if (then && *then && !text_equal(then, file->hex))
            words_add(edits->arena, &all, "'%s'", file->name);
    }
    *changed = all.count ? words_join(edits->arena, all, MAX_NAMED) : NULL;
    return true;
}

const char *edits_next_written(struct edits *edits)
{
    for (struct input_file *file = edits->files; file < edits->files + edits->count; file++) {
        struct stat status;
        if (!file->named || !file->hex ||
            (stat(file->path, &status) == 0 && status.st_mtim.tv_sec == file->modified.tv_sec &&
             status.st_mtim.tv_nsec == file->modified.tv_nsec))
            continue;
        file->hex = NULL;
        return file->path;
    }
    return NULL;
}
