#include "remote/testbeds/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"
#include "remote/ssh/wait.h"

/* The descriptor that is returned holds the lock. Where the file system has no locks, no folder counts as abandoned. */
static int lock_folder(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(descriptor, LOCK_EX);
    return descriptor;
}

static void remove_abandoned(struct arena *arena, const char *parent)
{
    DIR *listing = opendir(parent);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *path = arena_printf(arena, "%s/%s", parent, entry->d_name);
        int lock = entry->d_name[0] == '.' ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
            file_remove_tree(path);
        close(lock);
    }
    if (listing)
        closedir(listing);
}

bool supervisor_open(struct supervisor *supervisor, struct arena *arena, struct error *err)
{
    *supervisor = (struct supervisor){.lock = -1, .socket = -1};
    const char *parent;
    if (!file_cache_folder(arena, "running", &parent, err))
        return false;
    /* So that another perfexp never finds the new folder before it is locked. */
    int parent_lock = lock_folder(parent);
    remove_abandoned(arena, parent);
    supervisor->folder = mkdtemp(arena_printf(arena, "%s/XXXXXX", parent));
    if (supervisor->folder)
        supervisor->lock = lock_folder(supervisor->folder);
    else
        error_fill(err, ERROR_FAILED,
                   "cannot make a folder in '%s': %s; set XDG_CACHE_HOME to a folder that you can write", parent,
                   strerror(errno));
    close(parent_lock);
    return supervisor->folder != NULL;
}

const char *supervisor_path(const struct supervisor *supervisor, struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/%s", supervisor->folder, name);
}

bool supervisor_write(const struct supervisor *supervisor, const char *name, const char *text, mode_t mode,
                      struct error *err)
{
    struct arena arena = {0};
    const char *path = supervisor_path(supervisor, &arena, name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool ok = (descriptor >= 0 && fchmod(descriptor, mode) == 0 && dprintf(descriptor, "%s", text) >= 0) ||
              error_set(err, "cannot write '%s': %s", path, strerror(errno));
    close(descriptor);
    arena_release(&arena);
    return ok;
}

/* Calls VISIT for each entry of a /proc folder whose name is a number. */
static void for_each_number(const char *folder, void (*visit)(int number, const void *context), const void *context)
{
    DIR *listing = opendir(folder);
    int64_t number;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (units_parse_integer(entry->d_name, &number))
            visit((int)number, context);
    if (listing)
        closedir(listing);
}

/* Anything else that stayed open here, such as a pipe or another supervisor's socket, would never reach its end. */
static void close_unless_needed(int descriptor, const void *context)
{
    const struct supervisor *supervisor = context;
    char path[64], target[8] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    bool is_the_listing = readlink(path, target, sizeof target - 1) > 0 && strncmp(target, "/proc/", 6) == 0;
    if (descriptor > STDERR_FILENO && descriptor != supervisor->socket && descriptor != supervisor->lock &&
        !is_the_listing)
        close(descriptor);
}

/* Only for a child does waitid answer. */
static void kill_if_child(int process, const void *context)
{
    (void)context;
    siginfo_t ignored;
    if (waitid(P_PID, (id_t)process, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0)
        kill(process, SIGKILL);
}

static void detach(const struct supervisor *supervisor)
{
    setsid();
    prctl(PR_SET_NAME, "bed-supervisor");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for_each_number("/proc/self/fd", close_unless_needed, supervisor);
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        dup2(nothing, standard);
    close(nothing);
}

static void report(int socket, const struct error *err)
{
    send(socket, err, sizeof *err, MSG_NOSIGNAL);
}

static _Noreturn void be_child(const struct supervisor_task *task, int socket)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct error err = {0};
    bool ok = !task->set_up || task->set_up(task->context, &err);
    report(socket, ok ? &(struct error){0} : &err);
    if (ok && task->serve)
        task->serve(task->context, socket);
    for (;;)
        pause();
}

static void start_child(const struct supervisor_task *task, int socket)
{
    struct error err = {0};
    if (task->prepare && !task->prepare(task->context, &err)) {
        report(socket, &err);
        return;
    }
    pid_t child = fork();
    if (child == 0)
        be_child(task, socket);
    if (child < 0) {
        error_fill(&err, ERROR_FAILED, "cannot start a process: %s", strerror(errno));
        report(socket, &err);
    }
}

static _Noreturn void be_supervisor(const struct supervisor *supervisor, const struct supervisor_task *task)
{
    detach(supervisor);
    start_child(task, supervisor->socket);
    /* A signal sent to every perfexp by name must not end the hosts before the controller has finished with them. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    /* Orphans come here, and are reaped so that a process that has ended is seen to be gone. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT}, NULL);
    while (poll(&(struct pollfd){.fd = supervisor->socket, .events = POLLRDHUP}, 1, -1) <= 0)
        continue;
    signal(SIGCHLD, SIG_DFL);
    do
        for_each_number("/proc", kill_if_child, NULL);
    while (wait(NULL) > 0);
    file_remove_tree(supervisor->folder);
    _exit(0);
}

bool supervisor_start(struct supervisor *supervisor, const struct supervisor_task *task, double timeout_s,
                      struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(err, "cannot make a socket: %s", strerror(errno));
    supervisor->process = fork();
    supervisor->socket = ends[supervisor->process == 0];
    if (supervisor->process == 0)
        be_supervisor(supervisor, task);
    close(ends[1]);
    if (supervisor->process < 0)
        return error_set(err, "cannot start a process: %s", strerror(errno));
    struct ssh_wait wait = {.start_s = clock_now_s(), .timeout_s = timeout_s};
    if (!ssh_wait_for(&wait, (struct pollfd){.fd = supervisor->socket, .events = POLLIN}, err))
        return false;
    struct error outcome;
    if (recv(supervisor->socket, &outcome, sizeof outcome, 0) != sizeof outcome)
        return error_set(err, "the process that was setting it up was killed");
    if (*outcome.message)
        *err = outcome;
    return !*outcome.message;
}

void supervisor_close(struct supervisor *supervisor)
{
    if (!supervisor->folder)
        return;
    shutdown(supervisor->socket, SHUT_RDWR);
    close(supervisor->socket);
    while (supervisor->process > 0 && waitpid(supervisor->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    file_remove_tree(supervisor->folder);
    close(supervisor->lock);
    *supervisor = (struct supervisor){0};
}
