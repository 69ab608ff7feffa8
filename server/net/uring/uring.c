/* The io_uring backend. A link has one multishot receive, and a turn's sends go to the kernel in the same system call
 * that waits for the next turn.
 *
 * A send never waits: it is done or has failed by the time that its submission returns, and only a failure makes a
 * completion. So output space is free again after each submission, once the failures have saved their bytes. A link has
 * at most one send in a submission, since a second could overtake what the first left over. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>

#include "server/net/backend.h"
#include "server/net/uring/ring.h"

enum operation {
    OPERATION_RECEIVE,
    OPERATION_SEND,
    OPERATION_AWAIT_ROOM,
    OPERATION_ACCEPT,
    OPERATION_AWAIT_STOP,
    OPERATION_CANCEL,
};

/* User data holds, from the top, a link's index, the low bits of its generation, and the operation. */
enum {
    OPERATION_MASK = 7,
    GENERATION_SHIFT = 3,
    INDEX_SHIFT = 32,
};

struct event {
    uint64_t tag;
    int result;
    uint32_t flags;
};

struct queue {
    struct ring ring;
    uint64_t batch;       /* counts submissions, from 1 */
    struct event *events; /* completions, copied out so that handling one may submit and collect more */
    size_t event_count, event_capacity;
    size_t output_used;
    char output[4 * LOOP_SPACE_BYTES];
};

static uint64_t tag_of(const struct link *link, enum operation operation)
{
    return (uint64_t)link->index << INDEX_SHIFT | (uint32_t)(link->generation << GENERATION_SHIFT) | operation;
}

/* NULL if that link has closed since. */
static struct link *link_of(const struct loop *loop, uint64_t tag)
{
    struct link *link = loop->links[tag >> INDEX_SHIFT];
    return !link->closed && tag_of(link, tag & OPERATION_MASK) == tag ? link : NULL;
}

static void note_completion(struct loop *loop, const struct io_uring_cqe *cqe)
{
    struct queue *queue = loop->backend_state;
    if (queue->event_count == queue->event_capacity) {
        queue->event_capacity = MAX(1024, queue->event_capacity * 2);
        queue->events = memory_resize(queue->events, queue->event_capacity, sizeof *queue->events);
    }
    queue->events[queue->event_count++] = (struct event){cqe->user_data, cqe->res, cqe->flags};
    struct link *link = (cqe->user_data & OPERATION_MASK) == OPERATION_SEND ? link_of(loop, cqe->user_data) : NULL;
    if (link)
        link_keep_unsent(link, link->sending, cqe->res);
}

/* Follows every submission, which returned RESULT. */
static void collect(struct loop *loop, int result)
{
    struct queue *queue = loop->backend_state;
    struct io_uring *uring = &queue->ring.uring;
    if (result < 0 && result != -EINTR && result != -ETIME)
        loop->failure = -result;
    else if (io_uring_sq_ready(uring))
        loop->failure = ENOMEM;
    do {
        struct io_uring_cqe *cqe;
        unsigned head, count = 0;
        io_uring_for_each_cqe(uring, head, cqe)
        {
            note_completion(loop, cqe);
            count++;
        }
        io_uring_cq_advance(uring, count);
    } while (io_uring_cq_has_overflow(uring) && io_uring_get_events(uring) >= 0);
    queue->batch++;
}

static void submit(struct loop *loop)
{
    struct queue *queue = loop->backend_state;
    collect(loop, io_uring_submit(&queue->ring.uring));
}

static struct io_uring_sqe *next_entry(struct loop *loop, uint64_t tag)
{
    static _Thread_local struct io_uring_sqe discarded; /* for a loop that has failed, and ends with this turn */
    struct queue *queue = loop->backend_state;
    struct io_uring_sqe *sqe = io_uring_get_sqe(&queue->ring.uring);
    if (!sqe) {
        submit(loop);
        sqe = io_uring_get_sqe(&queue->ring.uring);
    }
    sqe = sqe ? sqe : &discarded;
    sqe->user_data = tag;
    return sqe;
}

static bool queue_open(struct loop *loop, struct error *err)
{
    struct queue *queue = loop->backend_state = memory_new(1, sizeof *queue);
    queue->batch = 1;
    if (!ring_open(&queue->ring, loop, err))
        return false;
    io_uring_prep_poll_add(next_entry(loop, OPERATION_AWAIT_STOP), system_stop_fd(), POLLIN);
    return true;
}

static void queue_close(struct loop *loop)
{
    struct queue *queue = loop->backend_state;
    ring_close(&queue->ring);
    free(queue->events);
    free(queue);
}

/* The failure that makes accepting rest has ended the multishot accept already. */
static void queue_watch_listener(struct loop *loop)
{
    if (loop->accept_again_ns == NEVER_NS)
        io_uring_prep_multishot_accept(next_entry(loop, OPERATION_ACCEPT), loop->listener, NULL, NULL,
                                       SOCK_NONBLOCK | SOCK_CLOEXEC);
}

/* A receive names the plain descriptor. It looks that up only once, and before Linux 6.13 a lasting request on a
 * registered file kept every file that was unregistered after it from closing. */
static void start_receiving(struct loop *loop, struct link *link)
{
    struct io_uring_sqe *sqe = next_entry(loop, tag_of(link, OPERATION_RECEIVE));
    if (loop->settings.read_write)
        io_uring_prep_read(sqe, link->fd, NULL, (unsigned)loop->settings.receive_bytes, 0);
    else
        io_uring_prep_recv_multishot(sqe, link->fd, NULL, 0, 0);
    sqe->flags |= IOSQE_BUFFER_SELECT;
    sqe->buf_group = RING_BUFFER_GROUP;
    link->reading = true;
}

static void cancel(struct loop *loop, const struct link *link, enum operation operation)
{
    struct io_uring_sqe *sqe = next_entry(loop, OPERATION_CANCEL);
    io_uring_prep_cancel64(sqe, tag_of(link, operation), 0);
    sqe->flags |= IOSQE_CQE_SKIP_SUCCESS;
}

static void queue_watch(struct loop *loop, struct link *link)
{
    bool wants_input = link_wants_input(loop, link);
    if (wants_input && !link->reading) {
        start_receiving(loop, link);
    } else if (!wants_input && link->reading && !link->cancelling) {
        cancel(loop, link, OPERATION_RECEIVE);
        link->cancelling = true;
    }
    if (link_wants_room(link) && !link->polling) {
        io_uring_prep_poll_add(next_entry(loop, tag_of(link, OPERATION_AWAIT_ROOM)), link->fd, POLLOUT);
        link->polling = true;
    }
}

static bool queue_attach(struct loop *loop, struct link *link)
{
    struct queue *queue = loop->backend_state;
    link->registered = ring_set_file(&queue->ring, link->index, link->fd);
    queue_watch(loop, link);
    return true;
}

static void queue_detach_closed(struct loop *loop)
{
    struct queue *queue = loop->backend_state;
    for (const struct link *link = loop->closed; link; link = link->next) {
        if (link->reading)
            cancel(loop, link, OPERATION_RECEIVE);
        if (link->polling)
            cancel(loop, link, OPERATION_AWAIT_ROOM);
    }
    submit(loop);
    for (const struct link *link = loop->closed; link; link = link->next) {
        if (link->registered)
            ring_set_file(&queue->ring, link->index, -1);
    }
}

static char *queue_space(struct loop *loop)
{
    struct queue *queue = loop->backend_state;
    if (sizeof queue->output - queue->output_used < LOOP_SPACE_BYTES) {
        submit(loop);
        queue->output_used = 0;
    }
    return queue->output + queue->output_used;
}

/* Learns how the link's queued send fares, if it has one. */
static void settle(struct loop *loop, const struct link *link)
{
    const struct queue *queue = loop->backend_state;
    if (link->sending_batch == queue->batch)
        submit(loop);
}

static void queue_send(struct loop *loop, struct link *link, struct span bytes)
{
    struct queue *queue = loop->backend_state;
    settle(loop, link);
    if (link->draining) {
        link_keep_unsent(link, bytes, 0);
        return;
    }
    struct io_uring_sqe *sqe = next_entry(loop, tag_of(link, OPERATION_SEND));
    int file = link->registered ? (int)link->index : link->fd;
    if (loop->settings.read_write || link->offloaded) { /* kernel TLS refuses MSG_WAITALL */
        io_uring_prep_write(sqe, file, bytes.at, (unsigned)bytes.length, 0);
        sqe->rw_flags = RWF_NOWAIT;
    } else {
        /* MSG_WAITALL makes a short send count as a failure. */
        io_uring_prep_send(sqe, file, bytes.at, bytes.length, MSG_DONTWAIT | MSG_WAITALL | MSG_NOSIGNAL);
    }
    sqe->flags = (uint8_t)(IOSQE_CQE_SKIP_SUCCESS | (link->registered ? IOSQE_FIXED_FILE : 0));
    link->sending = bytes;
    link->sending_batch = queue->batch;
    if (bytes.at == queue->output + queue->output_used)
        queue->output_used += bytes.length;
}

static void deliver(struct loop *loop, struct link *link, struct event event, const char *bytes)
{
    bool last = !(event.flags & IORING_CQE_F_MORE);
    if (last)
        link->reading = link->cancelling = false;
    /* Whether the end of input closes the link depends on whether all its output has gone. */
    if (event.result == 0)
        settle(loop, link);
    if (event.result != -ENOBUFS && event.result != -ECANCELED && event.result != -EAGAIN)
        link_received(loop, link, bytes, event.result);
    if (last && !link->closed)
        queue_watch(loop, link);
}

static void handle_receive(struct loop *loop, struct event event)
{
    struct queue *queue = loop->backend_state;
    struct link *link = link_of(loop, event.tag);
    unsigned buffer = event.flags >> IORING_CQE_BUFFER_SHIFT;
    if (link)
        deliver(loop, link, event, ring_buffer(&queue->ring, buffer));
    if (event.flags & IORING_CQE_F_BUFFER)
        ring_offer_buffer(&queue->ring, buffer);
}

static void handle(struct loop *loop, struct event event)
{
    struct link *link;
    switch (event.tag & OPERATION_MASK) {
    case OPERATION_RECEIVE:
        handle_receive(loop, event);
        break;
    case OPERATION_SEND:
        if ((link = link_of(loop, event.tag)))
            queue_watch(loop, link);
        break;
    case OPERATION_AWAIT_ROOM:
        if ((link = link_of(loop, event.tag))) {
            link->polling = false;
            settle(loop, link);
            link_has_room(loop, link);
        }
        break;
    case OPERATION_ACCEPT:
        loop_accepted(loop, event.result);
        if (!(event.flags & IORING_CQE_F_MORE))
            queue_watch_listener(loop);
        break;
    case OPERATION_AWAIT_STOP:
        loop->stopped = true;
        break;
    default: /* a cancellation that came too late */
        break;
    }
}

static int submit_and_wait(struct queue *queue, uint64_t deadline_ns)
{
    struct io_uring *uring = &queue->ring.uring;
    if (queue->event_count)
        return io_uring_submit_and_get_events(uring);
    if (deadline_ns == NEVER_NS)
        return io_uring_submit_and_wait(uring, 1);
    struct timespec left = system_timespec(system_until_ns(deadline_ns));
    struct __kernel_timespec timeout = {left.tv_sec, left.tv_nsec};
    struct io_uring_cqe *first;
    return io_uring_submit_and_wait_timeout(uring, &first, 1, &timeout, NULL);
}

static void queue_wait(struct loop *loop, uint64_t deadline_ns)
{
    struct queue *queue = loop->backend_state;
    collect(loop, submit_and_wait(queue, deadline_ns));
    queue->output_used = 0;
    loop_woke(loop);
    /* Events that are collected meanwhile wait for the next turn, so that this one ends. */
    size_t count = queue->event_count;
    for (size_t i = 0; i < count; i++)
        handle(loop, queue->events[i]);
    queue->event_count -= count;
    if (queue->event_count)
        memmove(queue->events, queue->events + count, queue->event_count * sizeof *queue->events);
}

const struct backend uring_backend = {
    .name = "io_uring",
    .open = queue_open,
    .close = queue_close,
    .watch_listener = queue_watch_listener,
    .attach = queue_attach,
    .watch = queue_watch,
    .detach_closed = queue_detach_closed,
    .space = queue_space,
    .send = queue_send,
    .wait = queue_wait,
};
