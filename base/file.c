#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_input(err, "cannot read '%s': %s", path, strerror(errno));
    char chunk[16384];
    size_t total = 0, length;
    while (total <= limit && (length = fread(chunk, 1, sizeof chunk, stream)) > 0) {
        buffer_add(out, chunk, length);
        total += length;
    }
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (cause)
        return error_input(err, "cannot read '%s': %s", path, strerror(cause));
    if (total > limit)
        return error_input(err, "'%s' is larger than the limit of %s bytes", path, units_grouped((int64_t)limit).text);
    return true;
}

bool file_same(const char *a, const char *b)
{
    struct stat left, right;
    return a && b && stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

bool file_make_folders(const char *path, struct error *err)
{
    struct arena arena = {0};
    bool ok = true;
    for (size_t end = 1, length = strlen(path); ok && end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        const char *folder = arena_copy(&arena, path, end);
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            ok = error_set(err, "cannot make the folder '%s': %s", folder, strerror(errno));
    }
    arena_release(&arena);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool file_cache_folder(struct arena *arena, const char *name, const char **path, struct error *err)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        *path = arena_printf(arena, "%s/perfexp/%s", cache, name);
    else if (home && *home == '/')
        *path = arena_printf(arena, "%s/.cache/perfexp/%s", home, name);
    else
        return error_set(err, "there is no place for the cache; set XDG_CACHE_HOME or HOME");
    return file_make_folders(*path, err) || error_cure(err, "set XDG_CACHE_HOME to a folder that you can write");
}

const char *file_beside(struct arena *arena, const char *owner, const char *path)
{
    const char *home = getenv("HOME");
    if (home && text_starts(path, "~/"))
        return arena_printf(arena, "%s%s", home, path + 1);
    if (*path == '/' || !owner || !strchr(owner, '/'))
        return path;
    return arena_printf(arena, "%s/%s", dirname(arena_text(arena, owner)), path);
}

/* Opens a file beside the target, with the permissions that the target has or would get. */
static FILE *open_temporary(struct output *output, const struct stat *existing)
{
    char *resolved = realpath(output->path, NULL); /* a link stays a link */
    output->target = arena_text(&output->arena, resolved ? resolved : output->path);
    free(resolved);
    char *temporary = arena_printf(&output->arena, "%s.XXXXXX", output->target);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    output->temporary = temporary;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "wb");
}

bool output_open(struct output *output, const char *path, struct error *err)
{
    *output = (struct output){.stream = stdout, .path = "standard output"};
    if (!path || strcmp(path, "-") == 0)
        return true;
    output->path = arena_text(&output->arena, path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        output->stream = fopen(path, "wbe"); /* a device or a pipe cannot be replaced */
    else
        output->stream = open_temporary(output, exists ? &status : NULL);
    if (output->stream)
        return true;
    error_set(err, "cannot write '%s': %s", path, strerror(errno));
    output_abandon(output);
    return false;
}

bool output_commit(struct output *output, struct error *err)
{
    bool ok = fflush(output->stream) == 0 && !ferror(output->stream);
    if (ok && output->temporary)
        ok = fsync(fileno(output->stream)) == 0 && rename(output->temporary, output->target) == 0;
    if (ok)
        output->temporary = NULL;
    else
        error_set(err, "cannot write '%s': %s", output->path, strerror(errno));
    output_abandon(output);
    return ok;
}

void output_abandon(struct output *output)
{
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    arena_release(&output->arena);
    *output = (struct output){0};
}

bool file_write(const char *path, const void *bytes, size_t length, struct error *err)
{
    struct output output;
    if (!output_open(&output, path, err))
        return false;
    if (length)
        fwrite(bytes, 1, length, output.stream);
    return output_commit(&output, err);
}
