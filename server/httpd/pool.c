#include "server/httpd/pool.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cpus.h"
#include "server/httpd/listeners.h"

static void *run_member(void *argument)
{
    struct crew_member *member = argument;
    bool ok = worker_open(&member->worker, &member->failure);
    if (ok)
        eventfd_write(member->ready_fd, 1);
    if (!ok || !worker_loop(&member->worker, &member->failure)) {
        member->failed = true;
        system_stop();
    }
    return NULL;
}

static bool fork_member(struct crew_member *member, struct error *err)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            run_member(member);
        _exit(0);
    }
    member->pid = child;
    return child > 0 || error_set(err, "cannot start a worker process: %s", strerror(errno));
}

static const struct crew *watched_crew;

/* A shell that ran this program with exec may have left it other children, whose end means nothing. */
static void stop_if_a_worker_ended(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    for (size_t i = 1; i < watched_crew->settings->workers; i++) {
        pid_t pid = watched_crew->members[i].pid;
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid)
            system_stop();
    }
    errno = saved;
}

static void watch_children(const struct crew *crew)
{
    watched_crew = crew;
    struct sigaction action = {.sa_handler = stop_if_a_worker_ended, .sa_flags = SA_RESTART};
    sigaction(SIGCHLD, &action, NULL);
    stop_if_a_worker_ended(SIGCHLD);
}

static bool spawn_member(struct crew_member *member, struct error *err)
{
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, run_member, member);
    return cause == 0 || error_set(err, "cannot start a worker thread: %s", strerror(cause));
}

/* Fails if the child had died of something else before. */
static bool end_child(pid_t pid, struct error *err)
{
    int status = 0;
    if (waitpid(pid, &status, WNOHANG) == 0) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    if (WIFSIGNALED(status))
        return error_set(err, "worker process %d died: %s", (int)pid, strsignal(WTERMSIG(status)));
    return status == 0 || error_set(err, "worker process %d exited with %d", (int)pid, WEXITSTATUS(status));
}

/* Leaves ERR alone unless a worker failed. */
static bool disband(struct crew *crew, struct error *err)
{
    bool ok = true;
    listeners_shut(crew->listeners, crew->settings->workers);
    for (size_t i = 1; i < crew->settings->workers; i++) {
        const struct crew_member *member = &crew->members[i];
        if (member->pid > 0 && !end_child(member->pid, err))
            ok = false;
        if (member->failed) {
            *err = member->failure;
            ok = false;
        }
    }
    return ok;
}

static bool start_members(struct crew *crew, int ready_fd, struct error *err)
{
    const struct server_settings *settings = crew->settings;
    for (size_t i = 0; i < settings->workers; i++) {
        struct crew_member *member = &crew->members[i];
        member->worker = (struct worker){settings, crew->listeners[i], .cpu = cpus_nth(&settings->cpus, i)};
        member->ready_fd = ready_fd;
        if (i > 0 && !(settings->processes ? fork_member(member, err) : spawn_member(member, err)))
            return false;
    }
    if (settings->processes)
        watch_children(crew);
    /* The first goes last, or the others would inherit its pinning. */
    if (!worker_open(&crew->members[0].worker, err))
        return false;
    for (eventfd_t ready = 1, more; ready < settings->workers; ready += more) {
        if (!system_await(ready_fd, POLLIN, NEVER_NS) || eventfd_read(ready_fd, &more) != 0)
            return error_as(err, ERROR_INTERRUPTED, "stopped before every worker was ready");
    }
    return true;
}

bool crew_launch(struct crew *crew, const struct server_settings *settings, struct error *err)
{
    *crew = (struct crew){.settings = settings, .listeners = memory_new(settings->workers, sizeof(int))};
    if (!listeners_open(settings, crew->listeners, &crew->port, err))
        return false;
    crew->members = mmap(NULL, settings->workers * sizeof *crew->members, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ready_fd = eventfd(0, EFD_CLOEXEC);
    if (crew->members == MAP_FAILED || ready_fd < 0)
        return error_set(err, "cannot prepare the workers: %s", strerror(errno));
    if (start_members(crew, ready_fd, err))
        return true;
    disband(crew, err);
    return false;
}

bool crew_serve(struct crew *crew, struct error *err)
{
    bool served = worker_loop(&crew->members[0].worker, err);
    return disband(crew, err) && served;
}
