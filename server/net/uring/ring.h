/* An io_uring instance for one thread, with its ring of receive buffers and its table of registered files. */
#ifndef SERVER_NET_URING_RING_H
#define SERVER_NET_URING_RING_H

#include <liburing.h>

#include "server/net/loop.h"

enum {
    RING_BUFFER_GROUP = 0
};

struct ring {
    struct io_uring uring;
    bool is_open;
    unsigned file_slots;
    struct io_uring_buf_ring *offered; /* the start of one mapping that holds the buffers too */
    char *buffers;
    size_t mapped_bytes, buffer_stride;
    unsigned buffer_count, buffer_bytes;
};

/* RING starts zeroed, and needs ring_close after a failure too. Sets the loop's busy_poll_us. */
bool ring_open(struct ring *ring, struct loop *loop, struct error *err);
void ring_close(struct ring *ring);
/* Puts FD, or -1 for none, in the table of registered files. False if SLOT is beyond it. */
bool ring_set_file(struct ring *ring, unsigned slot, int fd);

static inline char *ring_buffer(const struct ring *ring, unsigned id)
{
    return ring->buffers + id * ring->buffer_stride;
}

/* Lets the kernel fill a buffer again. */
static inline void ring_offer_buffer(struct ring *ring, unsigned id)
{
    io_uring_buf_ring_add(ring->offered, ring_buffer(ring, id), ring->buffer_bytes, (unsigned short)id,
                          io_uring_buf_ring_mask(ring->buffer_count), 0);
    io_uring_buf_ring_advance(ring->offered, 1);
}

#endif
