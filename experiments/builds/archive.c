#include "experiments/builds/archive.h"

#include <search.h>
#include <string.h>

#include "base/child.h"
#include "base/text.h"

enum {
    LISTING_TIMEOUT_S = 600
};

/* Reads the next quoted name of a line of GNU tar's listing and moves *AT past it. Its escapes are left as they are,
 * since none can stand for a slash or a dot. */
static const char *next_name(struct arena *arena, const char **at)
{
    const char *start = strchr(*at, '"');
    if (!start)
        return "";
    const char *end = ++start;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    *at = *end ? end + 1 : end;
    return arena_copy(arena, start, (size_t)(end - start));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void leave_to_arena(void *name)
{
    (void)name;
}

/* Whether NAME stays inside, given the symbolic LINKS so far. *PLAIN is NAME without "." and doubled slashes. */
static bool stays_inside(struct arena *arena, const char *name, void **links, const char **plain)
{
    *plain = "";
    if (*name == '/')
        return false;
    for (char **part = text_split(arena, name, "/", NULL); *part; part++) {
        if (text_equal(*part, "."))
            continue;
        *plain = arena_printf(arena, "%s/%s", *plain, *part);
        if (text_equal(*part, "..") || tfind(*plain, links, by_text))
            return false;
    }
    return true;
}

/* LINE is `TYPE... "NAME"`, and for a link then its target in quotes. */
static bool check_member(struct arena *arena, const char *line, void **links, struct error *err)
{
    char type = *line;
    const char *name = next_name(arena, &line), *target = next_name(arena, &line), *plain, *plain_target;
    if (type == 'b' || type == 'c' || !stays_inside(arena, name, links, &plain) ||
        (type == 'h' && !stays_inside(arena, target, links, &plain_target)))
        return error_input(err, "the archive would write outside its folder, through '%s'; do not trust it", name);
    if (type == 'l' && !tsearch(plain, links, by_text))
        memory_exhausted();
    return true;
}

bool archive_check(const char *path, struct error *err)
{
    struct arena arena = {0};
    struct buffer listing = {0};
    void *links = NULL;
    const char *tar;
    bool ok = child_find(&arena, "tar", "tar", &tar, err);
    /* Without --absolute-names it would show hard links' targets as it had made them safe. */
    if (ok && !child_run((const char *const[]){tar, "--list", "--verbose", "--absolute-names", "--numeric-owner",
                                               "--quoting-style=c", "--force-local", "--file", path, NULL},
                         LISTING_TIMEOUT_S, &listing, NULL, err)) {
        ok = error_cure(err, "a source's url must be that of a tar archive, which may be compressed");
        err->kind = err->kind == ERROR_FAILED ? ERROR_INPUT : err->kind;
    }
    for (char **line = text_split(&arena, buffer_finish(&listing, &arena), "\n", NULL); ok && *line; line++)
        ok = check_member(&arena, *line, &links, err);
    tdestroy(links, leave_to_arena);
    arena_release(&arena);
    return ok;
}
