#include "experiments/run/workers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "experiments/run/worker.h"

enum {
    LISTEN_MS = 100
};

static volatile sig_atomic_t suspension_asked;

static void on_suspension(int number)
{
    (void)number;
    suspension_asked = true;
}

static void catch_suspension(void)
{
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = on_suspension, .sa_flags = SA_RESTART}, NULL);
}

static _Noreturn void become_worker(const struct workers *workers, int socket, pid_t coordinator,
                                    const struct bed_request *request)
{
    /* A group of its own keeps Ctrl-C from the worker's ssh and QEMU, which it still needs to restore the hosts. */
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != coordinator)
        _exit(1);
    for (size_t i = 0; i < workers->count; i++)
        close(workers->items[i].socket);
    worker_serve(socket, request);
    exit(0);
}

static bool add_worker(struct workers *workers, const struct bed_request *request, struct arena *arena,
                       struct error *err)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_set(err, "cannot start a worker: %s", strerror(errno));
    fflush(NULL);
    pid_t coordinator = getpid(), pid = fork();
    if (pid == 0) {
        close(sockets[0]);
        become_worker(workers, sockets[1], coordinator, request);
    }
    int cause = errno;
    close(sockets[1]);
    if (pid < 0) {
        close(sockets[0]);
        return error_set(err, "cannot start a worker: %s", strerror(cause));
    }
    size_t index = workers->count++;
    workers->items[index] = (struct worker){
        .name = index ? arena_printf(arena, "%zu", index + 1) : "", .index = index, .pid = pid, .socket = sockets[0]};
    return true;
}

bool workers_start(struct workers *workers, const struct bed_request *request, size_t count, struct arena *arena,
                   struct error *err)
{
    const struct matrix *matrix = request->plan->matrix;
    *workers = (struct workers){.items = ARENA_NEW(arena, struct worker, count)};
    struct bed_request own = *request;
    for (size_t i = 0; i < matrix->testbed_count; i++) {
        own.testbed = matrix->testbeds[i];
        for (own.index = 0; own.index < testbed_outline(own.testbed).count && workers->count < count; own.index++)
            if (!add_worker(workers, &own, arena, err))
                return false;
    }
    catch_suspension();
    return true;
}

/* Reaps a worker that has closed or fallen silent. If it did not end well, MESSAGE says how it did. */
static void reap(struct worker *worker, struct arena *arena, struct message *message)
{
    int status = 0;
    close(worker->socket);
    worker->socket = -1;
    worker->state = WORKER_GONE;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0)
        return;
    struct error *err = ARENA_NEW(arena, struct error, 1);
    if (WIFSIGNALED(status))
        error_set(err, "the process that drove the hosts was killed (%s)", strsignal(WTERMSIG(status)));
    else
        error_set(err, "the process that drove the hosts exited with status %d", WEXITSTATUS(status));
    error_cure(err, "they restore themselves");
    message->error = err;
}

struct worker *workers_listen(struct workers *workers, struct arena *arena, struct message *message)
{
    struct pollfd *sockets = ARENA_NEW(arena, struct pollfd, workers->count);
    for (size_t i = 0; i < workers->count; i++)
        sockets[i] = (struct pollfd){.fd = workers->items[i].socket, .events = POLLIN};
    if (poll(sockets, workers->count, LISTEN_MS) <= 0)
        return NULL;
    do
        workers->turn = workers->turn + 1 < workers->count ? workers->turn + 1 : 0;
    while (!sockets[workers->turn].revents);
    struct worker *worker = &workers->items[workers->turn];
    if (!message_receive(worker->socket, arena, message))
        *message = (struct message){.kind = MESSAGE_CLOSED};
    if (message->kind == MESSAGE_CLOSED)
        reap(worker, arena, message);
    return worker;
}

static void signal_all(const struct workers *workers, int number)
{
    for (size_t i = 0; i < workers->count; i++)
        if (workers->items[i].state != WORKER_GONE)
            kill(workers->items[i].pid, number);
}

/* The terminal's signal does not reach the workers, whose heartbeats would keep the hosts tuned for ever. */
void workers_suspend_if_asked(struct workers *workers)
{
    if (!suspension_asked)
        return;
    suspension_asked = false;
    signal_all(workers, SIGSTOP);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    catch_suspension();
    signal_all(workers, SIGCONT);
    for (size_t i = 0; i < workers->count; i++)
        workers->items[i].suspended = true;
}

size_t workers_count(const struct workers *workers, enum worker_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < workers->count; i++)
        count += workers->items[i].state == state;
    return count;
}

void workers_interrupt(struct workers *workers)
{
    signal_all(workers, SIGTERM);
}
