#include "experiments/production/folder.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define LIST_NAME ".perfexp-export" /* names the files that an export wrote, one a line */

enum {
    MAX_LIST_BYTES = 64 * 1024 * 1024
};

void folder_add(struct folder *folder, const char *path, unsigned mode, struct buffer *content)
{
    size_t length = content->length;
    const char *bytes = buffer_finish(content, folder->arena);
    *ARENA_PUSH(folder->arena, folder->files, folder->count) = (struct folder_file){path, bytes, length, mode};
}

static bool check_unused(const char *path, struct error *err)
{
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT || error_input(err, "cannot export to the folder '%s': %s", path, strerror(errno));
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
    closedir(listing);
    return count == 0 ||
           error_input(err, "'%s' holds files and is no earlier export; give -o a new or empty folder", path);
}

/* With the folders that this leaves empty. */
static void remove_listed(struct arena *arena, const char *path, const char *list)
{
    for (char **name = text_split(arena, list, "\n", NULL); *name; name++) {
        if (strstr(arena_printf(arena, "/%s/", *name), "/../"))
            continue;
        unlink(arena_printf(arena, "%s/%s", path, *name));
        for (char *slash; (slash = strrchr(*name, '/'));) {
            *slash = '\0';
            rmdir(arena_printf(arena, "%s/%s", path, *name));
        }
    }
}

static bool write_file(struct arena *arena, const char *folder, const struct folder_file *file, struct error *err)
{
    const char *path = arena_printf(arena, "%s/%s", folder, file->path);
    return file_make_folders(dirname(arena_text(arena, path)), err) &&
           file_write(path, file->bytes, file->length, err) &&
           (chmod(path, file->mode) == 0 || error_set(err, "cannot write '%s': %s", path, strerror(errno)));
}

bool folder_write(const struct folder *folder, const char *path, struct error *err)
{
    struct arena *arena = folder->arena;
    const char *list_path = arena_printf(arena, "%s/" LIST_NAME, path);
    struct buffer list = {0};
    bool ok = access(list_path, F_OK) == 0 ? file_read(list_path, MAX_LIST_BYTES, &list, err) : check_unused(path, err);
    const char *old = buffer_finish(&list, arena);
    if (!ok)
        return false;
    remove_listed(arena, path, old);
    for (size_t i = 0; i < folder->count; i++)
        if (!strchr(folder->files[i].path, '\n'))
            buffer_printf(&list, "%s\n", folder->files[i].path);
    /* First, so that an export which fails half way can be made again. */
    ok = write_file(arena, path, &(struct folder_file){LIST_NAME, list.data, list.length, 0644}, err);
    buffer_release(&list);
    for (size_t i = 0; ok && i < folder->count; i++)
        ok = write_file(arena, path, &folder->files[i], err);
    return ok;
}
