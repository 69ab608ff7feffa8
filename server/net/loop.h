/* One thread's event loop over TCP links, on epoll or io_uring. A link keeps the input that its owner has not consumed
 * and the output that its socket would not take. Those two buffers grow only when a link holds more than it has before,
 * and closed links are used again, so a steady load allocates nothing. With TLS the owner still sees plain bytes. */
#ifndef SERVER_NET_LOOP_H
#define SERVER_NET_LOOP_H

#include <stdalign.h>

#include "base/buffer.h"
#include "server/net/span.h"
#include "server/net/system.h"
#include "server/net/tls.h"

enum {
    LOOP_SPACE_BYTES = 64 * 1024
};

struct loop;

struct link {
    int fd;
    uint32_t index, generation; /* its place in the loop, and how often that place was used */
    bool connecting, draining, closed;
    bool reading, cancelling, polling, registered; /* what io_uring has under way for it */
    uint64_t sending_batch;                        /* the io_uring submission that holds `sending` */
    struct span sending;
    struct buffer held, unsent;
    struct tls_session *tls;              /* or NULL */
    struct tls_ticket *ticket;            /* the owner's, which it may set before `opened`, to resume with */
    bool secured, offloaded, input_ended; /* the handshake is over; the kernel encrypts; close_notify has come */
    struct link *next;                    /* among the closed, or the spare */
    alignas(max_align_t) char state[];    /* the owner's: state_bytes, zeroed at first */
};

struct loop_handlers {
    /* Optional: the wait is over, and events follow. */
    void (*woke)(struct loop *loop);
    /* LINK was accepted, or has connected. */
    void (*opened)(struct loop *loop, struct link *link);
    /* Optional: its TLS handshake is over. Nothing may be transmitted before. */
    void (*secured)(struct loop *loop, struct link *link);
    /* Returns how much of INPUT it consumed; the rest comes again, with what follows it. A link that was paused gets
     * this call when it resumes, even with no input. */
    size_t (*received)(struct loop *loop, struct link *link, struct span input);
    /* Optional: the loop has closed LINK, because of CAUSE, an errno or a failure of TLS. If that is 0, the peer
     * closed. */
    void (*ended)(struct loop *loop, struct link *link, int cause);
};

struct loop_settings {
    const char *backend; /* "epoll" or "io_uring" */
    const struct loop_handlers *handlers;
    void *owner;
    size_t state_bytes;
    size_t links;         /* how many to size io_uring's tables for; more still work */
    size_t receive_bytes; /* the most that one read brings */
    bool pauses;          /* a link is not read while its output waits, which bounds what a peer can make it hold */
    bool read_write;      /* read and write, in place of recv and send */
    unsigned busy_poll_us;
    struct tls_context *tls; /* for every link; or NULL */
    bool offloads;           /* as that context does */
};

struct loop {
    struct loop_settings settings;
    const struct backend *backend;
    void *backend_state;
    struct encryption *encryption; /* with TLS */
    unsigned busy_poll_us;         /* as the kernel reports it */
    int listener;
    uint64_t accept_again_ns; /* while accepting rests for want of descriptors; else NEVER_NS */
    struct link **links, *closed, *spare;
    size_t link_count, link_capacity;
    bool stopped; /* by system_stop */
    int failure;  /* the errno that broke the loop */
};

/* Call it on the thread that will turn the loop, after system_prepare. On failure there is nothing to close. */
bool loop_open(struct loop *loop, const struct loop_settings *settings, struct error *err);
/* Closes every link too, without calling `ended`. */
void loop_close(struct loop *loop);
const char *loop_backend_name(const struct loop *loop);
/* LISTENER stays the caller's, and must not block. */
void loop_listen(struct loop *loop, int listener);
/* NULL with errno if the attempt fails at once; otherwise `opened` or `ended` follows. */
struct link *loop_connect(struct loop *loop, const struct address *address);
/* Waits for events, until DEADLINE_NS at the latest, and handles them. */
bool loop_turn(struct loop *loop, uint64_t deadline_ns, struct error *err);

/* LOOP_SPACE_BYTES in which to write the bytes of the next link_transmit. */
char *loop_space(struct loop *loop);
/* BYTES start at loop_space, or else last as long as the loop. A failure shows later, as `ended`. */
void link_transmit(struct loop *loop, struct link *link, struct span bytes);
/* In a loop that `pauses`: pauses LINK until all its output has gone and its socket has room. */
void link_await_drain(struct loop *loop, struct link *link);
/* Tells the peer that nothing more will come. Only once all output has gone. */
void link_shut(struct loop *loop, struct link *link);
/* Whether bytes have come that the owner has not consumed, or has not seen because their record is unfinished. */
bool link_holds_input(const struct link *link);
/* Drops what is unsent. LINK stays readable until the next turn. */
void link_close(struct loop *loop, struct link *link);

#endif
