#include "experiments/matrix/digest.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/text.h"

/* How perfexp's outputs start: SQLite's header with our application id, and the report's own mark. */
#define DATABASE_MAGIC "SQLite format 3"
#define DATABASE_ID "Pexp"
#define REPORT_MARK "<meta name=\"generator\" content=\"perfexp"

enum {
    DATABASE_ID_OFFSET = 68,
    HEAD_BYTES = 1024,
};

static EVP_MD_CTX *hash_start(void)
{
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    if (!hash || !EVP_DigestInit_ex(hash, EVP_sha256(), NULL))
        memory_exhausted();
    return hash;
}

static const char *hash_finish(EVP_MD_CTX *hash, struct arena *arena)
{
    unsigned char sum[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    EVP_DigestFinal_ex(hash, sum, &length);
    EVP_MD_CTX_free(hash);
    char *hex = ARENA_NEW(arena, char, 2 * length + 1);
    for (size_t i = 0; i < length; i++)
        snprintf(hex + 2 * i, 3, "%02x", sum[i]);
    return hex;
}

const char *digest_bytes(struct arena *arena, const void *bytes, size_t length)
{
    EVP_MD_CTX *hash = hash_start();
    EVP_DigestUpdate(hash, bytes, length);
    return hash_finish(hash, arena);
}

bool digest_file(struct arena *arena, const char *path, const char **hex, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) /* a pipe or a device might never end */
        return error_input(err, "'%s' is not a plain file; name one that is", path);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_input(err, "cannot read '%s': %s", path, strerror(errno));
    EVP_MD_CTX *hash = hash_start();
    char chunk[65536];
    size_t length;
    bool ok = true;
    while (ok && (length = fread(chunk, 1, sizeof chunk, stream)) > 0) {
        EVP_DigestUpdate(hash, chunk, length);
        ok = interrupt_check(err);
    }
    if (ok && ferror(stream))
        ok = error_input(err, "cannot read '%s': %s", path, strerror(errno));
    fclose(stream);
    *hex = hash_finish(hash, arena);
    return ok;
}

static bool starts_as_output(const char *path)
{
    char head[HEAD_BYTES + 1] = {0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    size_t length = fread(head, 1, HEAD_BYTES, stream);
    fclose(stream);
    if (length > DATABASE_ID_OFFSET && text_equal(head, DATABASE_MAGIC))
        return text_starts(head + DATABASE_ID_OFFSET, DATABASE_ID);
    return text_ends(path, ".html") && strstr(head, REPORT_MARK);
}

static bool is_output(const FTSENT *file)
{
    static const char *const companions[] = {"-wal", "-shm", "-journal"};
    char database[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        if (!text_ends(file->fts_path, companions[i]))
            continue;
        snprintf(database, sizeof database, "%.*s", (int)(file->fts_pathlen - strlen(companions[i])), file->fts_path);
        if (starts_as_output(database))
            return true;
    }
    return text_starts(file->fts_name, "perfexp.db") || starts_as_output(file->fts_path);
}

static bool left_out(const FTSENT *entry, const struct stat *matrix)
{
    if (text_equal(entry->fts_name, ".git") || entry->fts_info == FTS_DP || entry->fts_info == FTS_DEFAULT)
        return true;
    if (entry->fts_info != FTS_F)
        return false;
    bool is_matrix = entry->fts_statp->st_dev == matrix->st_dev && entry->fts_statp->st_ino == matrix->st_ino;
    return is_matrix || is_output(entry);
}

/* Adds the entry's kind, path and content to LISTING, each ended by a NUL, which none of them can hold. */
static bool list_entry(struct arena *arena, const FTSENT *entry, const char *path, struct buffer *listing,
                       struct error *err)
{
    char target[PATH_MAX] = "", kind = 'd';
    const char *content = target;
    if (entry->fts_info == FTS_F) {
        kind = entry->fts_statp->st_mode & S_IXUSR ? 'x' : 'f';
        if (!digest_file(arena, entry->fts_path, &content, err))
            return false;
    } else if (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE) {
        kind = 'l';
        if (readlink(entry->fts_path, target, sizeof target - 1) < 0)
            return error_input(err, "cannot read '%s': %s", entry->fts_path, strerror(errno));
    } else if (entry->fts_info != FTS_D) {
        return error_input(err, "cannot read '%s': %s", entry->fts_path, strerror(entry->fts_errno));
    }
    buffer_printf(listing, "%c%s%c%s%c", kind, path, 0, content, 0);
    return true;
}

static bool holds(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return text_starts(path, folder) && (length == 1 || path[length] == '/' || !path[length]);
}

/* Whether the link would lead elsewhere in a copy of ROOT. One to a folder above ROOT would have no end. */
static bool leads_out(const FTSENT *link, const char *root)
{
    char target[PATH_MAX], first = 0;
    struct stat status;
    if (!realpath(link->fts_path, target) || stat(target, &status) != 0 || holds(target, root) ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    for (const FTSENT *above = link->fts_parent; above->fts_level > FTS_ROOTLEVEL; above = above->fts_parent)
        if (above->fts_number)
            return true;
    return !holds(root, target) || (readlink(link->fts_path, &first, 1) == 1 && first == '/');
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool digest_folder(struct arena *arena, const char *folder, const char *matrix, enum digest_links links,
                   struct folder_digest *digest, struct error *err)
{
    *digest = (struct folder_digest){0};
    struct stat matrix_status = {0};
    if (matrix)
        stat(matrix, &matrix_status);
    char *root = arena_printf(arena, "%s/.", folder); /* enters a link to a folder, and fails on a file */
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return error_input(err, "cannot read '%s': %s", folder, strerror(errno));
    char real_root[PATH_MAX];
    bool follow = links == DIGEST_LINKS_FOLLOWED && realpath(folder, real_root);
    struct buffer listing = {0};
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        if (entry->fts_level == FTS_ROOTLEVEL) {
            if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
                ok = error_input(err, "cannot read the folder '%s': %s", folder, strerror(entry->fts_errno));
        } else if (left_out(entry, &matrix_status) || entry->fts_info == FTS_DC) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (follow && entry->fts_info == FTS_SL && leads_out(entry, real_root)) {
            entry->fts_number = 1; /* it comes again, as what it leads to */
            fts_set(walk, entry, FTS_FOLLOW);
        } else {
            const char *path = arena_text(arena, entry->fts_path + strlen(root) + 1);
            if (entry->fts_number && entry->fts_info == FTS_F)
                *ARENA_PUSH(arena, digest->linked, digest->linked_count) = path;
            else
                *ARENA_PUSH(arena, digest->paths, digest->count) =
                    entry->fts_number ? arena_printf(arena, "%s/.", path) : path;
            ok = list_entry(arena, entry, path, &listing, err);
        }
    }
    fts_close(walk);
    digest->hex = digest_bytes(arena, buffer_text(&listing), listing.length);
    buffer_release(&listing);
    return ok;
}

bool digest_path(struct arena *arena, const char *path, const char *matrix, enum digest_links links, const char **hex,
                 struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return digest_file(arena, path, hex, err);
    struct folder_digest digest = {0};
    bool ok = digest_folder(arena, path, matrix, links, &digest, err);
    *hex = digest.hex;
    return ok;
}
