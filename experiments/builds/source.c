#include "experiments/builds/source.h"

#include <ctype.h>
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "experiments/builds/download.h"
#include "experiments/builds/git.h"
#include "experiments/matrix/digest.h"
#include "remote/host/files.h"

extern const struct embedded_file host_sources[];

static void check_url(const struct node *url, struct problems *problems)
{
    if (!text_starts(url->text, "https://") && !text_starts(url->text, "http://") && !text_starts(url->text, "file://"))
        problems_add(problems, url->place, "a source's url starts with https://, http:// or file://");
}

static void check_sum(const struct node *sum, struct problems *problems)
{
    if (strlen(sum->text) != 64 || sum->text[strspn(sum->text, "0123456789abcdefABCDEF")])
        problems_add(problems, sum->place, "a sha256 is 64 hexadecimal digits, as sha256sum prints them");
}

static void check_git_word(const struct node *word, struct problems *problems)
{
    if (!*word->text || *word->text == '-')
        problems_add(problems, word->place, "'%s' is neither a repository nor a ref", word->text);
}

static const struct schema fetched_rows[] = {
    {"url", SCHEMA_TEXT, "A tar archive, which perfexp downloads once.", .check = check_url},
    {"sha256", SCHEMA_TEXT, "The archive's checksum.", .check = check_sum},
    {"git", SCHEMA_TEXT, "A repository: a URL, or a local path.", .check = check_git_word},
    {"ref", SCHEMA_TEXT, "A branch, a tag or a commit, resolved once for a run.", "HEAD", .check = check_git_word},
    {0},
};

const struct schema source_forms[] = {{.type = SCHEMA_PATH}, {.type = SCHEMA_MAP, .rows = fetched_rows}, {0}};

void source_check(const struct node *node, struct problems *problems)
{
    if (!node || node->type != NODE_MAP)
        return;
    bool archive = node_get(node, "url") || node_get(node, "sha256"),
         git = node_get(node, "git") || node_get(node, "ref");
    if (archive == git || !node_get(node, archive ? "url" : "git"))
        problems_add(problems, node->place,
                     "a source is a folder, {url, sha256} or {git, ref}; to change its kind in a patch, use !replace");
    else if (archive && !node_get(node, "sha256"))
        problems_add(problems, node->place, "a url needs its 'sha256'; add what sha256sum prints for the archive");
}

struct build_source source_own(struct arena *arena)
{
    struct buffer all = {0};
    for (const struct embedded_file *file = host_sources; file->path; file++) {
        buffer_printf(&all, "%s %zu\n", file->path, file->length);
        buffer_add(&all, file->text, file->length);
    }
    struct build_source source = {.kind = SOURCE_OWN, .id = digest_bytes(arena, buffer_text(&all), all.length)};
    buffer_release(&all);
    return source;
}

static bool pin_folder(struct arena *arena, const struct node *node, struct build_source *source, struct error *err)
{
    struct arena scratch = {0};
    struct folder_digest digest;
    *source = (struct build_source){SOURCE_FOLDER, .path = arena_text(arena, node->text),
                                    .owner = node->place.file ? arena_text(arena, node->place.file) : NULL};
    bool ok = digest_folder(&scratch, source->path, source->owner, DIGEST_LINKS_FOLLOWED, &digest, err);
    if (ok)
        source->id = arena_text(arena, digest.hex);
    arena_release(&scratch);
    return ok;
}

static bool pin_url(struct arena *arena, const struct node *node, struct build_source *source, struct error *err)
{
    char *sum = arena_text(arena, node_text(node, "sha256", ""));
    for (char *c = sum; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    *source = (struct build_source){SOURCE_ARCHIVE, .id = sum};
    return download_archive(arena, node_text(node, "url", ""), sum, &source->path, err);
}

static bool pin_git(struct arena *arena, const struct node *node, struct build_source *source, struct error *err)
{
    const struct node *git = node_get(node, "git");
    const char *ref = arena_text(arena, node_text(node, "ref", "HEAD"));
    struct git_commit commit;
    *source = (struct build_source){.kind = SOURCE_ARCHIVE};
    if (!git_archive(arena, git_location(arena, git->place.file, git->text), ref, &commit, &source->path, err))
        return false;
    source->id = commit.id;
    source->commit = (struct store_source){"git", arena_text(arena, git->text), ref, commit.id, commit.subject};
    return true;
}

bool source_pin(struct arena *arena, const struct node *node, struct build_source *source, struct error *err)
{
    *source = (struct build_source){SOURCE_EMPTY, .id = ""};
    if (!node)
        return true;
    bool ok = node->type == NODE_SCALAR ? pin_folder(arena, node, source, err)
              : node_get(node, "git")   ? pin_git(arena, node, source, err)
                                        : pin_url(arena, node, source, err);
    if (ok || err->kind == ERROR_INTERRUPTED || node->place.line == 0)
        return ok;
    return error_wrap(err, "%s:%d:%d", node->place.file, node->place.line, node->place.column);
}

/* The folder is hashed again afterwards: an edit since it was pinned would be cached under the old content's key. */
static bool upload_folder(struct arena *arena, const struct build_source *source, struct host *host, const char *tree,
                          struct error *err)
{
    struct folder_digest before, after;
    if (!digest_folder(arena, source->path, source->owner, DIGEST_LINKS_FOLLOWED, &before, err) ||
        (before.count && !host_upload_tree(host, source->path, before.paths, before.count, tree, err)))
        return false;
    for (size_t i = 0; i < before.linked_count; i++)
        if (!host_upload_file(host, arena_printf(arena, "%s/%s", source->path, before.linked[i]),
                              arena_printf(arena, "%s/%s", tree, before.linked[i]), err))
            return false;
    if (!digest_folder(arena, source->path, source->owner, DIGEST_LINKS_FOLLOWED, &after, err))
        return false;
    if (text_equal(before.hex, source->id) && text_equal(after.hex, source->id))
        return true;
    return error_set(err,
                     "the source folder '%s' has changed since the run began; run again, and keep logs and other "
                     "output outside it",
                     source->path);
}

static bool upload_own(struct arena *arena, struct host *host, const char *tree, struct error *err)
{
    for (const struct embedded_file *file = host_sources; file->path; file++)
        if (!host_upload(host, file->text, file->length, arena_printf(arena, "%s/%s", tree, file->path), 0644, err))
            return false;
    return true;
}

bool source_upload(const struct build_source *source, struct host *host, const char *tree, const char *archive,
                   struct error *err)
{
    struct arena arena = {0};
    bool ok = true;
    if (source->kind == SOURCE_OWN)
        ok = upload_own(&arena, host, tree, err);
    else if (source->kind == SOURCE_FOLDER)
        ok = upload_folder(&arena, source, host, tree, err);
    else if (source->kind == SOURCE_ARCHIVE)
        ok = host_upload_file(host, source->path, archive, err);
    arena_release(&arena);
    return ok;
}
