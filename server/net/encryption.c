#include "server/net/encryption.h"

#include <sys/param.h>

#include "server/net/backend.h"

enum {
    SLICE_BYTES = 3 * TLS_RECORD_BYTES /* whose records fit in a backend's space */
};

static void flush(struct loop *loop)
{
    struct encryption *self = loop->encryption;
    for (struct span rest = {self->wire.data, self->wire.length}; rest.length;) {
        size_t length = MIN(rest.length, LOOP_SPACE_BYTES);
        link_send(loop, self->wire_owner, (struct span){memcpy(loop->backend->space(loop), rest.at, length), length});
        rest = span_after(rest, length);
    }
    buffer_truncate(&self->wire, 0);
}

/* Before each call that may add to the wire. */
static void take_wire(struct loop *loop, struct link *link)
{
    if (loop->encryption->wire.length && loop->encryption->wire_owner != link)
        flush(loop);
    loop->encryption->wire_owner = link;
}

void encryption_begin(struct loop *loop, struct link *link)
{
    take_wire(loop, link);
    link->tls = tls_open(loop->settings.tls, link->fd, &loop->encryption->wire, link->ticket);
    flush(loop);
    if (tls_failure(link->tls))
        link_end(loop, link, tls_failure(link->tls));
}

static void secure(struct loop *loop, struct link *link)
{
    link->secured = true;
    link->offloaded = loop->settings.offloads;
    if (loop->settings.handlers->secured)
        loop->settings.handlers->secured(loop, link);
}

void encryption_receive(struct loop *loop, struct link *link, struct span wire)
{
    struct encryption *self = loop->encryption;
    enum tls_progress progress = TLS_HAS_MORE;
    while ((progress == TLS_HAS_MORE || progress == TLS_SECURED) && !link->closed && !link->input_ended) {
        size_t count;
        take_wire(loop, link);
        progress = tls_read(link->tls, &wire, self->input, sizeof self->input, &count);
        if (progress == TLS_SECURED)
            secure(loop, link);
        if (count)
            link_deliver(loop, link, (struct span){self->input, count});
    }
    if (self->wire.length)
        flush(loop);
    if (link->closed)
        return;
    if (progress == TLS_BROKEN) {
        link_end(loop, link, tls_failure(link->tls));
    } else if (progress == TLS_ENDED && loop->settings.pauses) { /* it is still owed its replies */
        link->input_ended = true;
        link_await_drain(loop, link);
    } else if (progress == TLS_ENDED) {
        link_end(loop, link, 0);
    }
}

void encryption_transmit(struct loop *loop, struct link *link, struct span plain)
{
    take_wire(loop, link);
    while (plain.length) {
        size_t length = MIN(plain.length, SLICE_BYTES);
        tls_write(link->tls, (struct span){plain.at, length});
        flush(loop);
        plain = span_after(plain, length);
    }
}

/* The socket is shut or closed next, so this cannot wait in a queue. */
void encryption_shut(struct loop *loop, struct link *link)
{
    struct buffer *wire = &loop->encryption->wire;
    take_wire(loop, link);
    tls_shut(link->tls);
    if (wire->length)
        link_write(loop, link, (struct span){wire->data, wire->length});
    buffer_truncate(wire, 0);
}
