#include "server/net/system.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

static int stop_fd = -1;

void system_stop(void)
{
    int saved = errno;
    uint64_t one = 1;
    while (write(stop_fd, &one, sizeof one) < 0 && errno == EINTR)
        continue;
    errno = saved;
}

static void on_signal(int number)
{
    (void)number;
    system_stop();
}

bool system_prepare(struct error *err)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (stop_fd < 0)
        return error_set(err, "cannot make an eventfd: %s", strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return true;
}

int system_stop_fd(void)
{
    return stop_fd;
}

bool system_stopped(void)
{
    struct pollfd stop = {.fd = stop_fd, .events = POLLIN};
    return poll(&stop, 1, 0) > 0;
}

size_t system_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (size_t)limit.rlim_cur;
}

bool system_await(int fd, short events, uint64_t deadline_ns)
{
    struct pollfd fds[] = {{.fd = fd, .events = events}, {.fd = stop_fd, .events = POLLIN}};
    int ready;
    do {
        struct timespec left = system_timespec(system_until_ns(deadline_ns));
        ready = ppoll(fds, 2, deadline_ns == NEVER_NS ? NULL : &left, NULL);
    } while (ready < 0 && errno == EINTR);
    return ready > 0 && !fds[1].revents;
}

bool system_cpus(cpu_set_t *cpus, struct error *err)
{
    return sched_getaffinity(0, sizeof *cpus, cpus) == 0 ||
           error_set(err, "cannot read the CPU affinity: %s", strerror(errno));
}

bool system_pin(size_t cpu, struct error *err)
{
    cpu_set_t wanted, observed;
    CPU_ZERO(&wanted);
    CPU_SET(cpu, &wanted);
    if (sched_setaffinity(0, sizeof wanted, &wanted) != 0)
        return error_set(err, "cannot pin a thread to CPU %zu: %s", cpu, strerror(errno));
    return system_cpus(&observed, err) &&
           (CPU_EQUAL(&wanted, &observed) || error_set(err, "a thread did not stay pinned to CPU %zu", cpu));
}

int system_connect(const struct address *address)
{
    int fd = socket(address->storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    int on = 1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    /* Closing with a reset leaves nothing in TIME_WAIT, where a run of short trials would use up every local port. */
    struct linger reset = {.l_onoff = 1};
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    if (connect(fd, (const struct sockaddr *)&address->storage, address->length) == 0 || errno == EINPROGRESS)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int system_connect_result(int fd)
{
    int cause;
    socklen_t length = sizeof cause;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &length) == 0 ? cause : errno;
}

int system_report(const struct error *err)
{
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, err->message);
    if (err->kind == ERROR_INTERRUPTED)
        return 130;
    return err->kind == ERROR_INPUT ? 2 : 1;
}
