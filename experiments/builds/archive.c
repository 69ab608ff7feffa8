#include "experiments/builds/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/interrupt.h"
#include "base/names.h"
#include "base/text.h"

/* Whether NAME stays inside, given the symbolic LINKS so far. *PLAIN is NAME without "." and doubled slashes. */
static bool stays_inside(struct arena *arena, const char *name, const struct names *links, const char **plain)
{
    *plain = "";
    if (*name == '/')
        return false;
    for (char **part = text_split(arena, name, "/", NULL); *part; part++) {
        if (text_equal(*part, "."))
            continue;
        *plain = arena_printf(arena, "%s/%s", *plain, *part);
        if (text_equal(*part, "..") || names_find(links, *plain) != NAMES_NONE)
            return false;
    }
    return true;
}

static bool check_entry(struct archive_entry *entry, struct names *links, struct error *err)
{
    const char *name = archive_entry_pathname(entry), *target = archive_entry_hardlink(entry), *plain;
    mode_t type = archive_entry_filetype(entry);
    if (!name || type == AE_IFBLK || type == AE_IFCHR ||
        (target && !stays_inside(links->arena, target, links, &plain)) ||
        !stays_inside(links->arena, name, links, &plain))
        return error_input(err, "the archive would write outside its folder, through '%s'; do not trust it",
                           name ? name : "");
    if (type == AE_IFLNK)
        names_add(links, plain);
    return true;
}

bool archive_check(const char *path, struct error *err)
{
    struct archive *archive = archive_read_new();
    if (!archive)
        memory_exhausted();
    struct arena arena = {0};
    struct names links = {.arena = &arena};
    struct archive_entry *entry;
    archive_read_support_filter_all(archive);
    archive_read_support_format_tar(archive);
    int status = archive_read_open_filename(archive, path, 64 * 1024);
    bool ok = true;
    /* A warning is about a name that this locale cannot show, and which is then given as its bytes. */
    while (ok && (status == ARCHIVE_OK || status == ARCHIVE_WARN)) {
        status = archive_read_next_header(archive, &entry);
        ok = (status != ARCHIVE_OK && status != ARCHIVE_WARN) ||
             (interrupt_check(err) && check_entry(entry, &links, err));
    }
    if (ok && status != ARCHIVE_EOF)
        ok = error_input(err,
                         "cannot read it: %s; a source's url must be that of a tar archive, which may be compressed",
                         archive_error_string(archive) ? archive_error_string(archive) : "it is damaged");
    archive_read_free(archive);
    arena_release(&arena);
    return ok;
}
