#include "server/net/loop.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "server/net/backend.h"
#include "server/net/encryption.h"

enum {
    ACCEPT_REST_MS = 20,
    SPARE_BUFFER_BYTES = 4096, /* the most that a closed link keeps for its next use */
};

bool loop_open(struct loop *loop, const struct loop_settings *settings, struct error *err)
{
    *loop = (struct loop){
        .settings = *settings,
        .backend = strcmp(settings->backend, uring_backend.name) == 0 ? &uring_backend : &epoll_backend,
        .listener = -1,
        .accept_again_ns = NEVER_NS,
    };
    if (!loop->backend->open(loop, err)) {
        loop->backend->close(loop);
        return false;
    }
    if (settings->tls)
        loop->encryption = memory_new(1, sizeof *loop->encryption);
    return true;
}

const char *loop_backend_name(const struct loop *loop)
{
    return loop->backend->name;
}

bool loop_refuse_busy_poll(int cause, struct error *err)
{
    return error_set(err,
                     "cannot turn on busy polling: %s; it needs Linux 6.9 with CONFIG_NET_RX_BUSY_POLL, and before "
                     "that only the sysctl net.core.busy_poll does it",
                     strerror(cause));
}

static void empty_buffer(struct buffer *buffer)
{
    if (buffer->capacity > SPARE_BUFFER_BYTES)
        buffer_release(buffer);
    buffer_truncate(buffer, 0);
}

/* Links are closed between turns, so that no event or queued send can meet a descriptor that was used again. */
static void retire_closed(struct loop *loop)
{
    if (loop->backend->detach_closed)
        loop->backend->detach_closed(loop);
    while (loop->closed) {
        struct link *link = loop->closed;
        loop->closed = link->next;
        close(link->fd);
        tls_close(link->tls);
        empty_buffer(&link->held);
        empty_buffer(&link->unsent);
        link->next = loop->spare;
        loop->spare = link;
    }
}

void loop_close(struct loop *loop)
{
    for (size_t i = 0; i < loop->link_count; i++)
        link_close(loop, loop->links[i]);
    retire_closed(loop);
    loop->backend->close(loop);
    for (size_t i = 0; i < loop->link_count; i++) {
        buffer_release(&loop->links[i]->held);
        buffer_release(&loop->links[i]->unsent);
        free(loop->links[i]);
    }
    free(loop->links);
    if (loop->encryption)
        buffer_release(&loop->encryption->wire);
    free(loop->encryption);
}

static struct link *take_spare(struct loop *loop)
{
    struct link *link = loop->spare;
    if (link) {
        loop->spare = link->next;
        return link;
    }
    if (loop->link_count == loop->link_capacity) {
        loop->link_capacity = MAX(256, loop->link_capacity * 2);
        loop->links = memory_resize(loop->links, loop->link_capacity, sizeof *loop->links);
    }
    link = memory_new(1, sizeof *link + loop->settings.state_bytes);
    link->index = (uint32_t)loop->link_count;
    return loop->links[loop->link_count++] = link;
}

static struct link *add_link(struct loop *loop, int fd, bool connecting)
{
    struct link *link = take_spare(loop);
    *link = (struct link){
        .fd = fd,
        .index = link->index,
        .generation = link->generation + 1,
        .connecting = connecting,
        .held = link->held,
        .unsent = link->unsent,
    };
    memset(link->state, 0, loop->settings.state_bytes);
    if (loop->backend->attach(loop, link))
        return link;
    link_close(loop, link);
    return NULL;
}

void link_close(struct loop *loop, struct link *link)
{
    if (link->closed)
        return;
    link->closed = true;
    link->next = loop->closed;
    loop->closed = link;
}

void link_end(struct loop *loop, struct link *link, int cause)
{
    link_close(loop, link);
    if (loop->settings.handlers->ended)
        loop->settings.handlers->ended(loop, link, cause);
}

static void open_link(struct loop *loop, struct link *link)
{
    loop->settings.handlers->opened(loop, link);
    if (loop->encryption && !link->closed)
        encryption_begin(loop, link);
}

void loop_listen(struct loop *loop, int listener)
{
    loop->listener = listener;
    loop->accept_again_ns = NEVER_NS;
    loop->backend->watch_listener(loop);
}

void loop_accepted(struct loop *loop, int result)
{
    if (result >= 0) {
        struct link *link = add_link(loop, result, false);
        if (link)
            open_link(loop, link);
    } else if (result != -EAGAIN && result != -EINTR && result != -ECONNABORTED) {
        /* Most likely descriptors ran out. Newcomers wait in the backlog, where trying again at once would spin. */
        loop->accept_again_ns = system_now_ns() + ACCEPT_REST_MS * NS_PER_MS;
        loop->backend->watch_listener(loop);
    }
}

struct link *loop_connect(struct loop *loop, const struct address *address)
{
    int fd = system_connect(address);
    return fd < 0 ? NULL : add_link(loop, fd, true);
}

void loop_woke(struct loop *loop)
{
    if (loop->settings.handlers->woke)
        loop->settings.handlers->woke(loop);
}

bool loop_turn(struct loop *loop, uint64_t deadline_ns, struct error *err)
{
    if (loop->closed)
        retire_closed(loop);
    if (loop->accept_again_ns != NEVER_NS && system_now_ns() >= loop->accept_again_ns)
        loop_listen(loop, loop->listener);
    loop->backend->wait(loop, MIN(deadline_ns, loop->accept_again_ns));
    return !loop->failure || error_set(err, "%s failed: %s", loop->backend->name, strerror(loop->failure));
}

static void offer_held(struct loop *loop, struct link *link)
{
    struct span input = {buffer_text(&link->held), link->held.length};
    buffer_consume(&link->held, loop->settings.handlers->received(loop, link, input));
}

void link_deliver(struct loop *loop, struct link *link, struct span plain)
{
    bool paused = link_paused(loop, link);
    if (paused || link->held.length) {
        buffer_add(&link->held, plain.at, plain.length);
        if (!paused)
            offer_held(loop, link);
    } else {
        size_t consumed = loop->settings.handlers->received(loop, link, plain);
        if (consumed < plain.length)
            buffer_add(&link->held, plain.at + consumed, plain.length - consumed);
    }
}

void link_received(struct loop *loop, struct link *link, const char *bytes, ssize_t result)
{
    if (result > 0 && link->tls)
        encryption_receive(loop, link, (struct span){bytes, (size_t)result});
    else if (result > 0)
        link_deliver(loop, link, (struct span){bytes, (size_t)result});
    /* A peer that has only finished sending is still owed its replies. The end is read again after the pause. */
    else if (result < 0 || !link_paused(loop, link))
        link_end(loop, link, (int)-result);
}

bool link_holds_input(const struct link *link)
{
    return link->held.length || (link->tls && tls_holds_input(link->tls));
}

static bool encrypts_output(const struct loop *loop)
{
    return loop->encryption && !loop->settings.offloads;
}

char *loop_space(struct loop *loop)
{
    return encrypts_output(loop) ? loop->encryption->output : loop->backend->space(loop);
}

ssize_t link_write(const struct loop *loop, const struct link *link, struct span bytes)
{
    ssize_t result = loop->settings.read_write ? write(link->fd, bytes.at, bytes.length)
                                               : send(link->fd, bytes.at, bytes.length, MSG_NOSIGNAL);
    return result < 0 ? -errno : result;
}

void link_keep_unsent(struct link *link, struct span bytes, ssize_t result)
{
    struct span rest = span_after(bytes, (size_t)MAX(result, 0));
    buffer_add(&link->unsent, rest.at, rest.length);
    link->draining = true;
}

void link_send(struct loop *loop, struct link *link, struct span bytes)
{
    if (link->draining)
        link_keep_unsent(link, bytes, 0);
    else
        loop->backend->send(loop, link, bytes);
}

void link_transmit(struct loop *loop, struct link *link, struct span bytes)
{
    if (encrypts_output(loop))
        encryption_transmit(loop, link, bytes);
    else
        link_send(loop, link, bytes);
}

void link_shut(struct loop *loop, struct link *link)
{
    if (link->tls)
        encryption_shut(loop, link);
    shutdown(link->fd, SHUT_WR);
}

void link_await_drain(struct loop *loop, struct link *link)
{
    link->draining = true;
    loop->backend->watch(loop, link);
}

static void finish_connecting(struct loop *loop, struct link *link)
{
    int cause = system_connect_result(link->fd);
    if (cause) {
        link_end(loop, link, cause);
        return;
    }
    link->connecting = false;
    open_link(loop, link);
}

/* After close_notify the peer may keep its socket open. If the owner has just consumed some of the HELD bytes, its
 * replies to them have to go first. */
static void end_if_answered(struct loop *loop, struct link *link, size_t held)
{
    if (link->closed || link->draining)
        return;
    if (link->held.length < held) {
        link_await_drain(loop, link);
        return;
    }
    link_shut(loop, link);
    link_end(loop, link, 0);
}

static void drain(struct loop *loop, struct link *link)
{
    if (link->unsent.length) {
        ssize_t result = link_write(loop, link, (struct span){link->unsent.data, link->unsent.length});
        if (result >= 0)
            buffer_consume(&link->unsent, (size_t)result);
        else if (result != -EAGAIN && result != -EINTR)
            link_end(loop, link, (int)-result);
    }
    if (link->unsent.length)
        return;
    link->draining = false;
    size_t before = link->held.length;
    if (loop->settings.pauses)
        offer_held(loop, link);
    if (link->input_ended)
        end_if_answered(loop, link, before);
}

void link_has_room(struct loop *loop, struct link *link)
{
    if (link->connecting)
        finish_connecting(loop, link);
    else if (link->draining)
        drain(loop, link);
    if (!link->closed)
        loop->backend->watch(loop, link);
}
