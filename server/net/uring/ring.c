#include "server/net/uring/ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "server/net/backend.h"

enum {
    SUBMISSIONS = 256,
    COMPLETIONS = 1024,
    BUFFERS = 256,
    CACHE_LINE_BYTES = 64,
};

/* Linux 6.9's IORING_REGISTER_NAPI and struct io_uring_napi, which older headers lack. */
#define REGISTER_BUSY_POLL 27
struct busy_poll_settings {
    uint32_t microseconds;
    uint8_t prefer, padding[3];
    uint64_t reserved;
};

static bool refuse(struct error *err, const char *step, int result)
{
    return error_set(err,
                     "cannot use io_uring: %s: %s; it needs Linux 6.1 or later, kernel.io_uring_disabled=0 and no "
                     "seccomp filter against it; otherwise choose the backend epoll",
                     step, strerror(-result));
}

static int add_buffers(struct ring *ring, size_t bytes)
{
    ring->buffer_count = BUFFERS;
    ring->buffer_bytes = (unsigned)bytes;
    /* Short messages touch only each buffer's start. A power of two apart, those would all share one cache set. */
    ring->buffer_stride = bytes + 3 * CACHE_LINE_BYTES;
    size_t table_bytes = ring->buffer_count * sizeof(struct io_uring_buf);
    ring->mapped_bytes = table_bytes + ring->buffer_count * ring->buffer_stride;
    void *memory = mmap(NULL, ring->mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return -errno;
    ring->offered = memory;
    ring->buffers = (char *)memory + table_bytes;
    for (unsigned id = 0; id < ring->buffer_count; id++)
        ring_offer_buffer(ring, id);
    struct io_uring_buf_reg table = {
        .ring_addr = (uintptr_t)memory,
        .ring_entries = ring->buffer_count,
        .bgid = RING_BUFFER_GROUP,
    };
    return io_uring_register_buf_ring(&ring->uring, &table, 0);
}

/* The call answers with the settings that it replaced, so a second one reads the first back. */
static bool set_busy_poll(struct ring *ring, struct loop *loop, struct error *err)
{
    for (int call = 0; call < 2; call++) {
        struct busy_poll_settings settings = {.microseconds = loop->settings.busy_poll_us};
        int result = io_uring_register((unsigned)ring->uring.ring_fd, REGISTER_BUSY_POLL, &settings, 1);
        if (result < 0)
            return loop_refuse_busy_poll(-result, err);
        loop->busy_poll_us = settings.microseconds;
    }
    return true;
}

bool ring_open(struct ring *ring, struct loop *loop, struct error *err)
{
    /* With deferred task work, receives run in a batch when this thread asks for events, and never interrupt it. */
    struct io_uring_params parameters = {
        .flags =
            IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_SUBMIT_ALL | IORING_SETUP_CQSIZE,
        .cq_entries = COMPLETIONS,
    };
    int result = io_uring_queue_init_params(SUBMISSIONS, &ring->uring, &parameters);
    if (result < 0)
        return refuse(err, "setting up a ring", result);
    ring->is_open = true;
    ring->file_slots = (unsigned)MIN(loop->settings.links, system_descriptor_limit());
    if ((result = io_uring_register_files_sparse(&ring->uring, ring->file_slots)) < 0)
        return refuse(err, "registering files", result);
    if ((result = add_buffers(ring, loop->settings.receive_bytes)) < 0)
        return refuse(err, "registering buffers", result);
    if ((result = io_uring_register_ring_fd(&ring->uring)) < 0)
        return refuse(err, "registering the ring", result);
    return !loop->settings.busy_poll_us || set_busy_poll(ring, loop, err);
}

void ring_close(struct ring *ring)
{
    if (ring->is_open) {
        /* A cancelled receive lets go of its socket only when its task work runs. */
        io_uring_get_events(&ring->uring);
        io_uring_queue_exit(&ring->uring);
    }
    if (ring->offered)
        munmap(ring->offered, ring->mapped_bytes);
}

bool ring_set_file(struct ring *ring, unsigned slot, int fd)
{
    return slot < ring->file_slots && io_uring_register_files_update(&ring->uring, slot, &fd, 1) == 1;
}
