#include "remote/host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/child.h"
#include "base/fault.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "remote/host/host_link.h"

enum {
    MAX_INLINE_BYTES = 16 * 1024 /* some shells read their input a byte at a time */
};

/* Runs SCRIPT with SOURCE as its input. The deadline runs from the last bytes that the host took. */
static bool stream(struct host *host, const char *script, int source, const char *what, struct arena *arena,
                   struct error *err)
{
    if (fault_due("ssh"))
        link_lose(host, "injected fault");
    struct shell *shell = &host->link->shells[SLOT_TRANSFER];
    const char *command = arena_printf(arena, "exec sh -c %s", shell_quote(arena, script));
    if (!interrupt_check(err) || !link_check(host, err) || !link_open_channel(host, shell, command, err))
        return false;
    struct host_call call = {.host = host, .what = what};
    host->link->script_count++;
    shell_feed(shell, &call, source);
    bool ok = host_wait((struct host_call *[]){&call}, 1, err) && host_succeeded(&call, err);
    host_call_release(&call);
    return ok;
}

static const char *script_to_make(struct arena *arena, const char *folder)
{
    const char *rest = strstr(arena_printf(arena, "%s/", folder), "/./");
    if (!rest)
        return arena_printf(arena, "mkdir -p %s", shell_quote(arena, folder));
    const char *root = arena_copy(arena, folder, strlen(folder) + 1 - strlen(rest));
    return arena_printf(arena, "(cd %s && mkdir -p %s)", shell_quote(arena, root), shell_quote(arena, rest + 1));
}

/* WRITER prints the file. It appears whole or not at all, and a program that is running can be replaced. */
static const char *script_to_write(struct arena *arena, const char *writer, const char *path, size_t length,
                                   unsigned mode)
{
    const char *folder = dirname(arena_text(arena, path)), *file = shell_quote(arena, path);
    return arena_printf(
        arena,
        "(part=%s.$$; { [ -d %s ] || %s; } && (umask 077 && %s >\"$part\") && "
        "[ $(wc -c <\"$part\") = %zu ] && [ ! -d %s ] && chmod %o \"$part\" && exec mv -f \"$part\" %s; "
        "rm -f \"$part\"; exit 1)",
        file, shell_quote(arena, folder), script_to_make(arena, folder), writer, length, file, mode, file);
}

static bool stream_file(struct host *host, int source, const char *path, unsigned mode, struct error *err)
{
    struct arena arena = {0};
    off_t length = lseek(source, 0, SEEK_END);
    lseek(source, 0, SEEK_SET);
    bool ok = stream(host, script_to_write(&arena, "cat", path, (size_t)length, mode), source,
                     arena_printf(&arena, "writing %s", path), &arena, err);
    arena_release(&arena);
    return ok;
}

/* Leaves the descriptor, which the caller closes either way, at the file's start. */
static bool file_in_memory(const void *bytes, size_t length, int *descriptor, struct error *err)
{
    return child_scratch_file(descriptor, err) && (pwrite(*descriptor, bytes, length, 0) == (ssize_t)length ||
                                                   error_set(err, "cannot hold %zu bytes in memory", length));
}

bool host_upload(struct host *host, const void *bytes, size_t length, const char *path, unsigned mode,
                 struct error *err)
{
    if (length > MAX_INLINE_BYTES || (length && memchr(bytes, '\0', length))) {
        int source;
        bool ok = file_in_memory(bytes, length, &source, err) && stream_file(host, source, path, mode, err);
        close(source);
        return ok;
    }
    struct arena arena = {0};
    const char *text = arena_copy(&arena, bytes, length);
    const char *writer = arena_printf(&arena, "printf %%s %s", shell_quote(&arena, text));
    bool ok = host_do(host, arena_printf(&arena, "writing %s", path),
                      script_to_write(&arena, writer, path, length, mode), err);
    arena_release(&arena);
    return ok;
}

bool host_upload_file(struct host *host, const char *local, const char *path, struct error *err)
{
    struct stat status;
    int source = open(local, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = (source >= 0 && fstat(source, &status) == 0) ||
              error_input(err, "cannot read '%s': %s", local, strerror(errno));
    ok = ok && (S_ISREG(status.st_mode) || error_input(err, "'%s' is not a plain file", local)) &&
         stream_file(host, source, path, status.st_mode & 0777, err);
    close(source);
    return ok;
}

struct packer {
    pid_t tar;
    int list, errors, archive;
};

static bool packer_start(struct packer *packer, struct arena *arena, const char *folder, const char *const *paths,
                         size_t count, struct error *err)
{
    struct buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "./%s%c", paths[i], '\0');
    if (!paths)
        buffer_add(&list, ".", sizeof ".");
    const char *argv[] = {NULL,     "-cf-", "-C", folder, paths ? "--no-recursion" : "--exclude=.git",
                          "--null", "-T-",  NULL};
    int ends[2] = {-1, -1};
    bool ok = child_find(arena, "tar", "tar", &argv[0], err) &&
              file_in_memory(buffer_text(&list), list.length, &packer->list, err) &&
              child_scratch_file(&packer->errors, err) &&
              (pipe2(ends, O_CLOEXEC) == 0 || error_set(err, "cannot make a pipe: %s", strerror(errno))) &&
              child_start(argv, packer->list, ends[1], packer->errors, &packer->tar, err);
    packer->archive = ends[0];
    close(ends[1]);
    buffer_release(&list);
    return ok;
}

static bool packer_finish(const struct packer *packer, struct arena *arena, const char *folder, struct error *err)
{
    int status;
    if (!child_wait(packer->tar, HOST_TIMEOUT_S, &status, err))
        return false;
    struct buffer said = {0};
    child_read_scratch(packer->errors, &said);
    const char *cause = text_last_words(arena, buffer_text(&said));
    buffer_release(&said);
    return status == 0 || error_set(err, "cannot pack '%s': %s", folder, cause);
}

bool host_upload_tree(struct host *host, const char *folder, const char *const *paths, size_t count,
                      const char *destination, struct error *err)
{
    struct arena arena = {0};
    struct packer packer = {.list = -1, .errors = -1, .archive = -1};
    const char *quoted = shell_quote(&arena, destination);
    /* -o: the files are the login user's. The rest of the archive is read, so that the local tar can end. */
    const char *script = arena_printf(&arena, "%s && cd %s && tar -xpof - && cat >/dev/null",
                                      script_to_make(&arena, destination), quoted);
    bool started = packer_start(&packer, &arena, folder, paths, count, err);
    bool sent =
        started && stream(host, script, packer.archive, arena_printf(&arena, "copying '%s'", folder), &arena, err);
    if (started && !sent)
        child_stop(packer.tar);
    bool ok = sent && packer_finish(&packer, &arena, folder, err);
    close(packer.list);
    close(packer.errors);
    close(packer.archive);
    arena_release(&arena);
    return ok;
}
