/* What loop.c and its backends need of each other. */
#ifndef SERVER_NET_BACKEND_H
#define SERVER_NET_BACKEND_H

#include "server/net/loop.h"

struct backend {
    const char *name;
    /* Also watches system_stop_fd. `close` is called after a failure too. */
    bool (*open)(struct loop *loop, struct error *err);
    void (*close)(struct loop *loop);
    /* Starts accepting, or stops while accept_again_ns is set. */
    void (*watch_listener)(struct loop *loop);
    /* Starts to watch a new link; false with errno if it cannot. */
    bool (*attach)(struct loop *loop, struct link *link);
    /* Waits for what link_wants_input and link_wants_room now say. */
    void (*watch)(struct loop *loop, struct link *link);
    /* Optional: lets go of the closed links, before their descriptors are closed. */
    void (*detach_closed)(struct loop *loop);
    char *(*space)(struct loop *loop);
    void (*send)(struct loop *loop, struct link *link, struct span bytes);
    /* Waits, calls loop_woke, and reports each event through the functions below. */
    void (*wait)(struct loop *loop, uint64_t deadline_ns);
};

extern const struct backend epoll_backend, uring_backend;

static inline bool link_paused(const struct loop *loop, const struct link *link)
{
    return link->draining && loop->settings.pauses;
}

static inline bool link_wants_input(const struct loop *loop, const struct link *link)
{
    return !link->connecting && !link_paused(loop, link);
}

static inline bool link_wants_room(const struct link *link)
{
    return link->connecting || link->draining;
}

void loop_woke(struct loop *loop);
/* RESULT is a new descriptor, or a negated errno. */
void loop_accepted(struct loop *loop, int result);
/* RESULT is a count of BYTES, 0 for the end of input, or a negated errno. */
void link_received(struct loop *loop, struct link *link, const char *bytes, ssize_t result);
void link_has_room(struct loop *loop, struct link *link);

/* One system call, of the kind that the settings name. Returns the count or a negated errno. */
ssize_t link_write(const struct loop *loop, const struct link *link, struct span bytes);
/* Keeps what a send with that RESULT left over, and marks LINK as draining. The caller then has it watched. */
void link_keep_unsent(struct link *link, struct span bytes, ssize_t result);
bool loop_refuse_busy_poll(int cause, struct error *err);

#endif
