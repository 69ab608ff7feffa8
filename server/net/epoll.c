/* The epoll backend. Links are edge-triggered and read once for each event, so a request costs one read and one write,
 * and a busy link cannot starve the others. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "server/net/backend.h"

enum {
    EVENTS_PER_WAIT = 256,
    ACCEPTS_PER_EVENT = 64,
};

/* An event carries a link's index, or one of these. */
#define SOURCE_LISTENER UINT32_MAX
#define SOURCE_STOP (UINT32_MAX - 1)
#define SOURCE_TIMER (UINT32_MAX - 2)

/* Linux 6.9's struct epoll_params, which older headers lack. */
struct busy_poll_settings {
    uint32_t microseconds;
    uint16_t budget;
    uint8_t prefer, padding;
};
#define SET_BUSY_POLL _IOW(0x8a, 1, struct busy_poll_settings)
#define GET_BUSY_POLL _IOR(0x8a, 2, struct busy_poll_settings)

struct poller {
    int fd;
    int timer; /* epoll_wait's own timeout counts milliseconds, too coarse for an open loop */
    uint64_t timer_ns;
    struct epoll_event events[EVENTS_PER_WAIT];
    char output[LOOP_SPACE_BYTES];
    char input[];
};

static bool control(struct loop *loop, int operation, int fd, uint32_t events, uint32_t source)
{
    const struct poller *poller = loop->backend_state;
    struct epoll_event event = {.events = events, .data.u32 = source};
    return epoll_ctl(poller->fd, operation, fd, &event) == 0;
}

static bool set_busy_poll(struct loop *loop, int fd, struct error *err)
{
    struct busy_poll_settings wanted = {.microseconds = loop->settings.busy_poll_us}, observed = {0};
    if (ioctl(fd, SET_BUSY_POLL, &wanted) != 0 || ioctl(fd, GET_BUSY_POLL, &observed) != 0)
        return loop_refuse_busy_poll(errno, err);
    loop->busy_poll_us = observed.microseconds;
    return true;
}

static bool poller_open(struct loop *loop, struct error *err)
{
    struct poller *poller = loop->backend_state = memory_new(1, sizeof *poller + loop->settings.receive_bytes);
    poller->timer_ns = NEVER_NS;
    poller->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    poller->fd = epoll_create1(EPOLL_CLOEXEC);
    if (poller->timer < 0 || poller->fd < 0 ||
        !control(loop, EPOLL_CTL_ADD, poller->timer, EPOLLIN | EPOLLET, SOURCE_TIMER) ||
        !control(loop, EPOLL_CTL_ADD, system_stop_fd(), EPOLLIN | EPOLLONESHOT, SOURCE_STOP))
        return error_set(err, "cannot set up epoll: %s", strerror(errno));
    return !loop->settings.busy_poll_us || set_busy_poll(loop, poller->fd, err);
}

static void poller_close(struct loop *loop)
{
    struct poller *poller = loop->backend_state;
    if (poller->fd >= 0)
        close(poller->fd);
    if (poller->timer >= 0)
        close(poller->timer);
    free(poller);
}

static void poller_watch_listener(struct loop *loop)
{
    int operation = loop->accept_again_ns == NEVER_NS ? EPOLL_CTL_ADD : EPOLL_CTL_DEL;
    if (!control(loop, operation, loop->listener, EPOLLIN, SOURCE_LISTENER))
        loop->failure = errno;
}

static uint32_t events_of(const struct loop *loop, const struct link *link)
{
    return EPOLLET | (link_wants_input(loop, link) ? EPOLLIN | EPOLLRDHUP : 0) | (link_wants_room(link) ? EPOLLOUT : 0);
}

static bool poller_attach(struct loop *loop, struct link *link)
{
    return control(loop, EPOLL_CTL_ADD, link->fd, events_of(loop, link), link->index);
}

/* This also makes a new edge of whatever is ready already. */
static void poller_watch(struct loop *loop, struct link *link)
{
    if (!control(loop, EPOLL_CTL_MOD, link->fd, events_of(loop, link), link->index))
        loop->failure = errno;
}

static char *poller_space(struct loop *loop)
{
    struct poller *poller = loop->backend_state;
    return poller->output;
}

static void poller_send(struct loop *loop, struct link *link, struct span bytes)
{
    ssize_t result = link_write(loop, link, bytes);
    if (result == (ssize_t)bytes.length)
        return;
    link_keep_unsent(link, bytes, result);
    poller_watch(loop, link);
}

static void read_link(struct loop *loop, struct link *link, uint32_t events)
{
    struct poller *poller = loop->backend_state;
    size_t room = loop->settings.receive_bytes;
    ssize_t result =
        loop->settings.read_write ? read(link->fd, poller->input, room) : recv(link->fd, poller->input, room, 0);
    if (result < 0 && errno == EAGAIN)
        return;
    link_received(loop, link, poller->input, result < 0 ? -errno : result);
    /* No edge will announce the bytes that did not fit, nor an end that came together with these. */
    if (!link->closed && (result == (ssize_t)room || events != EPOLLIN))
        poller_watch(loop, link);
}

static void handle_link(struct loop *loop, struct link *link, uint32_t events)
{
    const uint32_t broken = EPOLLERR | EPOLLHUP;
    if (!link->closed && link_wants_input(loop, link) && (events & (EPOLLIN | EPOLLRDHUP | broken)))
        read_link(loop, link, events);
    if (!link->closed && link_wants_room(link) && (events & (EPOLLOUT | broken)))
        link_has_room(loop, link);
}

static void accept_some(struct loop *loop)
{
    for (int i = 0, fd = 0; i < ACCEPTS_PER_EVENT && fd >= 0; i++) {
        fd = accept4(loop->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        loop_accepted(loop, fd < 0 ? -errno : fd);
    }
}

/* Returns the timeout for epoll_wait. */
static int set_timer(struct loop *loop, uint64_t deadline_ns)
{
    struct poller *poller = loop->backend_state;
    if (deadline_ns == NEVER_NS || deadline_ns == poller->timer_ns)
        return -1;
    if (deadline_ns <= system_now_ns())
        return 0;
    struct itimerspec when = {.it_value = system_timespec(deadline_ns)};
    poller->timer_ns = deadline_ns;
    if (timerfd_settime(poller->timer, TFD_TIMER_ABSTIME, &when, NULL) == 0)
        return -1;
    loop->failure = errno;
    return 0;
}

static void poller_wait(struct loop *loop, uint64_t deadline_ns)
{
    struct poller *poller = loop->backend_state;
    int count = epoll_wait(poller->fd, poller->events, EVENTS_PER_WAIT, set_timer(loop, deadline_ns));
    if (count < 0 && errno != EINTR)
        loop->failure = errno;
    loop_woke(loop);
    for (int i = 0; i < count; i++) {
        uint32_t source = poller->events[i].data.u32;
        if (source < loop->link_count)
            handle_link(loop, loop->links[source], poller->events[i].events);
        else if (source == SOURCE_LISTENER)
            accept_some(loop);
        else if (source == SOURCE_TIMER)
            poller->timer_ns = NEVER_NS;
        else
            loop->stopped = true;
    }
}

const struct backend epoll_backend = {
    .name = "epoll",
    .open = poller_open,
    .close = poller_close,
    .watch_listener = poller_watch_listener,
    .attach = poller_attach,
    .watch = poller_watch,
    .space = poller_space,
    .send = poller_send,
    .wait = poller_wait,
};
