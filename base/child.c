#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"

bool child_find(struct arena *arena, const char *name, const char *package, const char **path, struct error *err)
{
    const char *search = getenv("PATH");
    search = arena_printf(arena, "%s:/usr/local/sbin:/usr/sbin:/sbin:/usr/bin:/bin", search ? search : "");
    for (char **folder = text_split(arena, search, ":", NULL); *folder; folder++) {
        *path = arena_printf(arena, "%s/%s", *folder, name);
        if (**folder == '/' && access(*path, X_OK) == 0)
            return true;
    }
    return error_set(err, "'%s' is not installed on this machine; on Debian and Ubuntu: sudo apt-get install %s", name,
                     package);
}

static _Noreturn void become(const char *const *argv, const int descriptors[3], pid_t parent)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(127);
    signal(SIGPIPE, SIG_DFL);
    /* Through copies, in case one of the descriptors is itself 0, 1 or 2. */
    int copies[3], nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int i = 0; i < 3; i++)
        copies[i] = fcntl(descriptors[i] < 0 ? nothing : descriptors[i], F_DUPFD_CLOEXEC, 3);
    for (int i = 0; i < 3; i++)
        dup2(copies[i], i);
    execv(argv[0], (char *const *)argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
    _exit(127);
}

bool child_start(const char *const *argv, int input, int output, int errors, pid_t *child, struct error *err)
{
    pid_t parent = getpid();
    *child = fork();
    if (*child == 0)
        become(argv, (int[]){input, output, errors}, parent);
    return *child > 0 || error_set(err, "cannot start %s: %s", argv[0], strerror(errno));
}

void child_stop(pid_t child)
{
    kill(child, SIGKILL); /* it may not have its group yet */
    kill(-child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

bool child_wait(pid_t child, double timeout_s, int *status, struct error *err)
{
    double start_s = clock_now_s();
    int raw;
    pid_t ended;
    while ((ended = waitpid(child, &raw, WNOHANG)) == 0) {
        double waited_s = clock_now_s() - start_s;
        bool in_time = waited_s < timeout_s || error_set(err, "it did not end in %s", units_duration(timeout_s).text);
        /* Pauses grow with the wait, which they lengthen by a tenth at most. */
        if (!in_time || !interrupt_sleep(fmin(0.0002 + waited_s / 10, 0.1), err)) {
            child_stop(child);
            return false;
        }
    }
    if (ended < 0)
        return error_set(err, "cannot wait for it: %s", strerror(errno));
    *status = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    return true;
}

static bool explain_exit(int status, int errors, struct error *err)
{
    struct arena arena = {0};
    struct buffer said = {0};
    child_read_scratch(errors, &said);
    error_fill(err, ERROR_FAILED, "%s", text_last_words(&arena, buffer_text(&said)));
    if (!*err->message)
        error_fill(err, ERROR_FAILED, "exit status %d", status);
    buffer_release(&said);
    arena_release(&arena);
    return false;
}

bool child_run(const char *const *argv, double timeout_s, struct buffer *out, int *status, struct error *err)
{
    int output = -1, errors = -1, ending = 0;
    pid_t child;
    bool ok = child_scratch_file(&output, err) && child_scratch_file(&errors, err) &&
              child_start(argv, -1, output, errors, &child, err) && child_wait(child, timeout_s, &ending, err) &&
              (status || ending == 0 || explain_exit(ending, errors, err));
    if (ok && out)
        child_read_scratch(output, out);
    if (status)
        *status = ending;
    close(output);
    close(errors);
    return ok || error_wrap(err, "%s", basename(argv[0]));
}

bool child_scratch_file(int *descriptor, struct error *err)
{
    *descriptor = memfd_create("perfexp", MFD_CLOEXEC);
    return *descriptor >= 0 || error_set(err, "cannot make a file in memory: %s", strerror(errno));
}

void child_read_scratch(int descriptor, struct buffer *out)
{
    char chunk[4096];
    ssize_t length;
    for (off_t offset = 0; (length = pread(descriptor, chunk, sizeof chunk, offset)) > 0; offset += length)
        buffer_add(out, chunk, (size_t)length);
}
