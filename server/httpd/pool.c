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

static void *run_worker(void *argument)
{
    struct pool_slot *slot = argument;
    bool ok = worker_open(&slot->worker, &slot->failure);
    if (ok)
        eventfd_write(slot->ready_fd, 1);
    if (!ok || !worker_loop(&slot->worker, &slot->failure)) {
        slot->failed = true;
        system_stop();
    }
    return NULL;
}

static bool fork_worker(struct pool_slot *slot, struct error *err)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
            run_worker(slot);
        _exit(0);
    }
    slot->pid = child;
    return child > 0 || error_set(err, "cannot start a worker process: %s", strerror(errno));
}

static const struct pool *watched_pool;

/* A shell that ran this program with exec may have left it other children, whose end means nothing. */
static void stop_if_a_worker_ended(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    for (size_t i = 1; i < watched_pool->settings->workers; i++) {
        pid_t pid = watched_pool->slots[i].pid;
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid)
            system_stop();
    }
    errno = saved;
}

static void watch_children(const struct pool *pool)
{
    watched_pool = pool;
    struct sigaction action = {.sa_handler = stop_if_a_worker_ended, .sa_flags = SA_RESTART};
    sigaction(SIGCHLD, &action, NULL);
    stop_if_a_worker_ended(SIGCHLD);
}

static bool spawn_worker(struct pool_slot *slot, struct error *err)
{
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, run_worker, slot);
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
static bool stop_workers(struct pool *pool, struct error *err)
{
    bool ok = true;
    listeners_shut(pool->listeners, pool->settings->workers);
    for (size_t i = 1; i < pool->settings->workers; i++) {
        const struct pool_slot *slot = &pool->slots[i];
        if (slot->pid > 0 && !end_child(slot->pid, err))
            ok = false;
        if (slot->failed) {
            *err = slot->failure;
            ok = false;
        }
    }
    return ok;
}

static bool start_workers(struct pool *pool, int ready_fd, struct error *err)
{
    const struct server_settings *settings = pool->settings;
    for (size_t i = 0; i < settings->workers; i++) {
        struct pool_slot *slot = &pool->slots[i];
        slot->worker = (struct worker){settings, pool->listeners[i], .cpu = cpus_nth(&settings->cpus, i)};
        slot->ready_fd = ready_fd;
        if (i > 0 && !(settings->processes ? fork_worker(slot, err) : spawn_worker(slot, err)))
            return false;
    }
    if (settings->processes)
        watch_children(pool);
    /* The first goes last, or the others would inherit its pinning. */
    if (!worker_open(&pool->slots[0].worker, err))
        return false;
    for (eventfd_t ready = 1, more; ready < settings->workers; ready += more) {
        if (!system_await(ready_fd, POLLIN, NEVER_NS) || eventfd_read(ready_fd, &more) != 0)
            return error_as(err, ERROR_INTERRUPTED, "stopped before every worker was ready");
    }
    return true;
}

bool pool_launch(struct pool *pool, const struct server_settings *settings, struct error *err)
{
    *pool = (struct pool){.settings = settings, .listeners = memory_new(settings->workers, sizeof(int))};
    if (!listeners_open(settings, pool->listeners, &pool->port, err))
        return false;
    pool->slots =
        mmap(NULL, settings->workers * sizeof *pool->slots, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ready_fd = eventfd(0, EFD_CLOEXEC);
    if (pool->slots == MAP_FAILED || ready_fd < 0)
        return error_set(err, "cannot prepare the workers: %s", strerror(errno));
    if (start_workers(pool, ready_fd, err))
        return true;
    stop_workers(pool, err);
    return false;
}

bool pool_serve(struct pool *pool, struct error *err)
{
    bool served = worker_loop(&pool->slots[0].worker, err);
    return stop_workers(pool, err) && served;
}
