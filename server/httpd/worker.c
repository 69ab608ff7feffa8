#include "server/httpd/worker.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "server/httpd/session.h"

#ifndef SO_INCOMING_CPU
#define SO_INCOMING_CPU 49 /* Linux 3.19 */
#endif
#ifndef SO_INCOMING_NAPI_ID
#define SO_INCOMING_NAPI_ID 56 /* Linux 4.12 */
#endif

enum {
    REGISTERED_LINKS = 16384,
    RECEIVE_BYTES = 4096,
    LINGER_BYTES = 16 << 20,
};

struct connection {
    struct session session;
    bool shut;
    size_t discarded;
};

/* With one writer, this needs no locked instruction. */
static void count(_Atomic uint64_t *counter, uint64_t more)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + more, memory_order_relaxed);
}

static void woke(struct loop *loop)
{
    struct worker *worker = loop->settings.owner;
    site_set_time(&worker->site, (time_t)(system_clock_ns(CLOCK_REALTIME) / NS_PER_S));
}

static int socket_number(int fd, int option)
{
    int value;
    socklen_t length = sizeof value;
    return getsockopt(fd, SOL_SOCKET, option, &value, &length) == 0 ? value : -1;
}

static void opened(struct loop *loop, struct link *link)
{
    struct worker *worker = loop->settings.owner;
    int cpu = worker->settings->steer ? (int)worker->cpu : sched_getcpu();
    count(&worker->counts.connections, 1);
    count(&worker->counts.on_own_cpu, socket_number(link->fd, SO_INCOMING_CPU) == cpu);
    count(&worker->counts.through_napi, socket_number(link->fd, SO_INCOMING_NAPI_ID) > 0);
}

static void secured(struct loop *loop, struct link *link)
{
    struct worker *worker = loop->settings.owner;
    count(&worker->counts.handshakes, 1);
    count(&worker->counts.resumed, tls_resumed(link->tls));
}

static void ended(struct loop *loop, struct link *link, int cause)
{
    static const char refusal[] = "HTTP/1.1 400 Bad Request\r\nContent-Length: 36\r\nConnection: close\r\n\r\n"
                                  "This port speaks TLS; use https://.\n";
    struct worker *worker = loop->settings.owner;
    if (cause >= 0 || link->secured)
        return;
    count(&worker->counts.failed_handshakes, 1);
    if (cause == TLS_NOT_SPOKEN)
        send(link->fd, refusal, sizeof refusal - 1, MSG_NOSIGNAL);
    if (cause == TLS_NOT_OFFLOADED && !worker->complained) {
        fputs("perfexp-server: closed a connection whose cipher kernel TLS does not take; choose AES-GCM\n", stderr);
        worker->complained = true;
    }
}

/* Closing with input unread would reset the connection, and could destroy the last reply on its way. So only our side
 * is shut, and input is thrown away until the client closes too (RFC 9112, section 9.6). */
static size_t linger(struct loop *loop, struct link *link, struct span input)
{
    struct connection *connection = (struct connection *)link->state;
    if (!connection->shut)
        link_shut(loop, link);
    connection->shut = true;
    connection->discarded += input.length;
    if (connection->discarded > LINGER_BYTES)
        link_close(loop, link);
    return input.length;
}

static size_t received(struct loop *loop, struct link *link, struct span input)
{
    struct worker *worker = loop->settings.owner;
    struct session *session = &((struct connection *)link->state)->session;
    if (session->phase == SESSION_OVER)
        return linger(loop, link, input);
    char *space = loop_space(loop);
    struct exchange exchange = {.input = input, .out = space, .out_end = space + LOOP_SPACE_BYTES};
    bool all_written = session_advance(session, &worker->site, &exchange);
    count(&worker->counts.requests, exchange.requests);
    if (exchange.out > space)
        link_transmit(loop, link, span_between(space, exchange.out));
    if (!all_written || session->phase == SESSION_OVER)
        link_await_drain(loop, link);
    return input.length - exchange.input.length;
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

/* Once a process has a second thread, libc guards each system call against cancellation, and the kernel counts
 * references to each descriptor that is used. */
static bool start_idle_thread(struct error *err)
{
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, idle, NULL);
    return cause == 0 || error_set(err, "cannot start the idle thread: %s", strerror(cause));
}

bool worker_open(struct worker *worker, struct error *err)
{
    static const struct loop_handlers handlers = {
        .woke = woke, .opened = opened, .secured = secured, .received = received, .ended = ended};
    const struct server_settings *settings = worker->settings;
    struct loop_settings loop_settings = {
        .backend = settings->backend,
        .handlers = &handlers,
        .owner = worker,
        .state_bytes = sizeof(struct connection),
        .links = REGISTERED_LINKS,
        .receive_bytes = RECEIVE_BYTES,
        .pauses = true,
        .read_write = settings->read_write,
        .busy_poll_us = settings->busy_poll_us,
        .tls = settings->tls,
        .offloads = settings->tls_settings.offloads,
    };
    bool leads_process = getpid() == (pid_t)syscall(SYS_gettid);
    if ((settings->idle_thread && leads_process && !start_idle_thread(err)) ||
        (settings->pin && !system_pin(worker->cpu, err)) || !loop_open(&worker->loop, &loop_settings, err))
        return false;
    worker->site = (struct site){.identity = span_of(settings->identity), .second = -1};
    loop_listen(&worker->loop, worker->listener);
    return true;
}

bool worker_loop(struct worker *worker, struct error *err)
{
    while (!worker->loop.stopped) {
        if (!loop_turn(&worker->loop, NEVER_NS, err))
            return false;
    }
    return true;
}
