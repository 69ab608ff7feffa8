/* What both programs ask of the operating system. */
#ifndef SERVER_NET_SYSTEM_H
#define SERVER_NET_SYSTEM_H

#include <sched.h>
#include <stdint.h>
#include <sys/socket.h>
#include <time.h>

#include "base/error.h"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NEVER_NS UINT64_MAX

struct address {
    struct sockaddr_storage storage;
    socklen_t length;
};

static inline uint64_t system_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* The clock of every deadline. */
static inline uint64_t system_now_ns(void)
{
    return system_clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec system_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

static inline uint64_t system_until_ns(uint64_t deadline_ns)
{
    uint64_t now_ns = system_now_ns();
    return deadline_ns > now_ns ? deadline_ns - now_ns : 0;
}

/* Ignores SIGPIPE, raises the limit on descriptors as far as it goes, and makes SIGINT and SIGTERM call system_stop. */
bool system_prepare(struct error *err);
/* A descriptor that is readable for ever once system_stop was called, here or in a forked child. */
int system_stop_fd(void);
void system_stop(void);
bool system_stopped(void);
size_t system_descriptor_limit(void);

/* Waits for one of poll's EVENTS on FD. False at the deadline, or once stopped. */
bool system_await(int fd, short events, uint64_t deadline_ns);

/* The CPUs that this thread may run on. */
bool system_cpus(cpu_set_t *cpus, struct error *err);
/* Pins this thread, and reads the result back. */
bool system_pin(size_t cpu, struct error *err);

/* Starts to connect a socket that does not block, without Nagle's delay. -1 with errno on failure. */
int system_connect(const struct address *address);
/* The errno that a connection attempt ended with, or 0. */
int system_connect_result(int fd);

/* Prints the error as the program's last word, and returns its exit status. */
int system_report(const struct error *err);

#endif
