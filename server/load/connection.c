#include "server/load/connection.h"

#include <errno.h>
#include <sys/param.h>

static struct connection **connection_in(struct link *link)
{
    return (struct connection **)link->state;
}

static const struct request *request_of(const struct driver *driver, const struct group *group)
{
    return &driver->settings->mix.entries[group->choice.entry];
}

/* ---- Outcomes ---- */

/* COUNT is at most that of the next group. */
static void settle(struct driver *driver, struct connection *connection, uint32_t count)
{
    connection->owed -= count;
    driver->owed -= count;
    if ((connection->next->count -= count) == 0 && connection->owed)
        connection->next++;
}

static struct outcome outcome_of(const struct group *group, uint32_t count)
{
    return (struct outcome){group->due_ns, count, group->choice.entry};
}

static void count_right(struct driver *driver, struct connection *connection, uint32_t count)
{
    connection->served = true;
    if (connection->counted)
        meter_right(&driver->meter, outcome_of(connection->next, count));
    settle(driver, connection, count);
}

static void count_error(struct driver *driver, struct connection *connection, enum load_error kind, int detail,
                        uint32_t count)
{
    for (uint32_t step; count; count -= step) {
        step = MIN(count, connection->next->count);
        if (connection->counted)
            meter_error(&driver->meter, kind, detail, outcome_of(connection->next, step));
        else
            tally_add_error(&driver->meter.before, kind, detail, step);
        settle(driver, connection, step);
    }
}

static void count_verdict(struct driver *driver, struct connection *connection, enum verdict verdict)
{
    connection->served = true;
    if (verdict == VERDICT_RIGHT)
        count_right(driver, connection, 1);
    else if (verdict == VERDICT_WRONG_STATUS)
        count_error(driver, connection, LOAD_ERROR_STATUS, connection->reply.status, 1);
    else
        count_error(driver, connection, LOAD_ERROR_BODY, 0, 1);
}

/* Counts all that is owed as lost. Trouble with nothing owed is still one error. */
static void count_loss(struct driver *driver, struct connection *connection, enum load_error kind, int detail)
{
    if (connection->owed)
        count_error(driver, connection, kind, detail, connection->owed);
    else
        meter_error(&driver->meter, kind, detail, (struct outcome){.count = 1, .entry = OUTCOME_NO_ENTRY});
}

/* ---- Opening and closing ---- */

static void hang_up(struct driver *driver, struct connection *connection)
{
    struct link *link = connection->link;
    if (!link)
        return;
    if (link->tls && driver->settings->tls_settings.resumption)
        tls_keep_ticket(link->tls, &connection->ticket);
    link_close(&driver->loop, link);
    if (!connection->up)
        driver->connecting--;
    connection->link = NULL;
    connection->up = connection->served = false;
    connection->reply = (struct reply){0};
}

static void fail_to_connect(struct driver *driver, struct connection *connection, int cause)
{
    if (!connection->owed)
        driver_note_refusal(driver);
    count_loss(driver, connection, cause < 0 ? LOAD_ERROR_TLS : LOAD_ERROR_CONNECT, cause);
    hang_up(driver, connection);
}

void connection_open(struct driver *driver, struct connection *connection)
{
    if (!connection->owed)
        connection->since_ns = driver->meter.now_ns;
    connection->dialled_ns = system_now_ns();
    connection->link = loop_connect(&driver->loop, driver->address);
    if (!connection->link) {
        int cause = errno;
        if (!driver_note_shortage(driver, cause))
            fail_to_connect(driver, connection, cause);
        return;
    }
    uint64_t limit = driver->settings->requests_per_connection;
    connection->left = limit ? limit : UINT64_MAX;
    connection->link->ticket = connection->ticket;
    *connection_in(connection->link) = connection;
    driver->connecting++;
}

/* What is still owed is asked for again on the new link, and keeps its times. */
static void reconnect(struct driver *driver, struct connection *connection)
{
    hang_up(driver, connection);
    if (driver->meter.phase == PHASE_CONNECTING || (!connection->owed && !driver_has_more(driver)))
        return;
    if (driver->meter.phase >= PHASE_WINDOW) {
        driver->meter.tally.reconnects++;
        driver->meter.tally.resent += connection->owed;
    }
    connection_open(driver, connection);
}

/* ---- Sending ---- */

/* Gathers pieces in the loop's space, so that they go out together. */
struct writer {
    struct loop *loop;
    struct link *link;
    char *space;
    size_t length;
};

static void put(struct writer *writer, struct span piece)
{
    while (piece.length > LOOP_SPACE_BYTES - writer->length) {
        size_t room = LOOP_SPACE_BYTES - writer->length;
        memcpy(writer->space + writer->length, piece.at, room);
        link_transmit(writer->loop, writer->link, (struct span){writer->space, LOOP_SPACE_BYTES});
        piece = span_after(piece, room);
        writer->space = loop_space(writer->loop);
        writer->length = 0;
    }
    span_put(writer->space + writer->length, piece);
    writer->length += piece.length;
}

static void put_request(struct writer *writer, const struct request *request, uint32_t target, bool closes)
{
    if (target == 0 && !closes) {
        put(writer, (struct span){request->bytes.at, request->length});
        return;
    }
    put(writer, request->method);
    put(writer, request->targets[target]);
    put(writer, request->fields);
    put(writer, closes ? SPAN("Connection: close\r\n\r\n") : SPAN("\r\n"));
    put(writer, request->body);
}

/* A connection's last request says so, and the server then knows that the close is no accident. */
static void send_owed(struct driver *driver, struct connection *connection)
{
    connection->left -= connection->owed;
    if (driver->uniform && connection->left) {
        const struct request *request = request_of(driver, connection->next);
        link_transmit(&driver->loop, connection->link,
                      (struct span){request->bytes.at, connection->owed * request->length});
        return;
    }
    struct writer writer = {&driver->loop, connection->link, .space = loop_space(&driver->loop)};
    uint32_t unsent = connection->owed;
    for (const struct group *group = connection->next; unsent; group++) {
        for (uint32_t i = 0; i < group->count; i++)
            put_request(&writer, request_of(driver, group), group->choice.target, --unsent == 0 && !connection->left);
    }
    link_transmit(&driver->loop, connection->link, (struct span){writer.space, writer.length});
}

void connection_send(struct driver *driver, struct connection *connection, uint32_t count)
{
    connection->owed = count;
    connection->next = connection->groups;
    connection->since_ns = driver->meter.now_ns;
    connection->counted = !driver->settings->requests || driver->meter.phase == PHASE_WINDOW;
    driver->owed += count;
    send_owed(driver, connection);
}

/* ---- Waiting ---- */

static bool overdue(const struct driver *driver, const struct connection *connection)
{
    return driver->meter.now_ns - connection->since_ns > driver->settings->timeout_ns;
}

void connection_abandon(struct driver *driver, struct connection *connection)
{
    count_error(driver, connection, LOAD_ERROR_TIMEOUT, 0, connection->owed);
    hang_up(driver, connection);
}

static void time_out(struct driver *driver, struct connection *connection)
{
    connection_abandon(driver, connection);
    reconnect(driver, connection);
}

void connection_check(struct driver *driver, struct connection *connection)
{
    if (!connection->link) {
        if (driver->meter.phase == PHASE_WARMUP || (driver->meter.phase == PHASE_WINDOW && driver_has_more(driver)))
            connection_open(driver, connection);
    } else if (connection->owed && overdue(driver, connection)) {
        time_out(driver, connection);
    } else if (!connection->up && overdue(driver, connection)) {
        fail_to_connect(driver, connection, connection->link->tls ? TLS_HANDSHAKE_SLOW : ETIMEDOUT);
    }
}

/* ---- The loop's events ---- */

static void come_up(struct driver *driver, struct connection *connection, bool resumed)
{
    meter_handshake(&driver->meter, connection->dialled_ns, connection->connected_ns, resumed);
    connection->up = true;
    driver->connecting--;
    if (connection->owed)
        send_owed(driver, connection);
    else
        driver_offer(driver, connection);
}

static void opened(struct loop *loop, struct link *link)
{
    struct driver *driver = loop->settings.owner;
    struct connection *connection = *connection_in(link);
    meter_tick(&driver->meter);
    connection->connected_ns = driver->meter.now_ns;
    if (!driver->settings->tls)
        come_up(driver, connection, false);
}

static void secured(struct loop *loop, struct link *link)
{
    struct driver *driver = loop->settings.owner;
    meter_tick(&driver->meter);
    if (!driver->tls.version[0])
        driver->tls = tls_facts_of(link->tls);
    come_up(driver, *connection_in(link), tls_resumed(link->tls));
}

/* False if the link is of no more use. */
static bool read_replies(struct driver *driver, struct connection *connection, struct span *input)
{
    while (input->length) {
        if (!connection->owed) {
            count_loss(driver, connection, LOAD_ERROR_MALFORMED, 0);
            return false;
        }
        const struct group *group = connection->next;
        struct reply_memo *memo = &driver->memos[group->choice.entry];
        size_t repeats = reply_take_repeats(&connection->reply, memo, input, group->count);
        if (repeats) {
            count_right(driver, connection, (uint32_t)repeats);
            continue;
        }
        enum verdict verdict = reply_read(&connection->reply, &request_of(driver, group)->expected, memo, input);
        if (verdict == VERDICT_PENDING)
            return true;
        if (verdict == VERDICT_MALFORMED) {
            count_loss(driver, connection, LOAD_ERROR_MALFORMED, 0);
            return false;
        }
        count_verdict(driver, connection, verdict);
        if (connection->reply.closes)
            return false;
    }
    return connection->owed || connection->left;
}

static size_t received(struct loop *loop, struct link *link, struct span input)
{
    struct driver *driver = loop->settings.owner;
    struct connection *connection = *connection_in(link);
    meter_tick(&driver->meter);
    if (connection->owed && overdue(driver, connection)) {
        time_out(driver, connection);
        return input.length;
    }
    struct span rest = input;
    if (!read_replies(driver, connection, &rest))
        reconnect(driver, connection);
    else if (!connection->owed)
        driver_offer(driver, connection);
    size_t consumed = input.length - rest.length;
    if (driver->meter.phase == PHASE_WINDOW)
        driver->meter.tally.received_bytes += consumed;
    return consumed;
}

/* A server may close a kept connection between replies, at the moment when a request is on its way (RFC 9112, section
 * 9.3.1). That is no error. To close a new connection without an answer, or in the middle of one, is. */
static bool closed_between_replies(const struct driver *driver, const struct connection *connection)
{
    bool repeatable = true;
    uint32_t unseen = connection->owed;
    for (const struct group *group = connection->next; unseen; unseen -= group++->count)
        repeatable &= request_of(driver, group)->repeatable;
    return connection->served && repeatable && !link_holds_input(connection->link) &&
           !body_continues(&connection->reply.body);
}

static void end_exchange(struct driver *driver, struct connection *connection, int cause)
{
    enum verdict verdict = VERDICT_PENDING;
    if (!cause && !link_holds_input(connection->link))
        verdict = reply_read_end(&connection->reply, &request_of(driver, connection->next)->expected);
    if (verdict != VERDICT_PENDING)
        count_verdict(driver, connection, verdict);
    else if (!closed_between_replies(driver, connection))
        count_loss(driver, connection, LOAD_ERROR_CLOSED, cause);
}

static void ended(struct loop *loop, struct link *link, int cause)
{
    struct driver *driver = loop->settings.owner;
    struct connection *connection = *connection_in(link);
    meter_tick(&driver->meter);
    /* In TLS 1.3 a server refuses a client's certificate after the client has finished its handshake. */
    if (!connection->up || (cause < 0 && !connection->served)) {
        fail_to_connect(driver, connection, link->tls && cause >= 0 ? TLS_HANDSHAKE_CUT : cause);
        return;
    }
    /* A server that turns every connection away is tried again at the next check, not in a tight loop. */
    if (!connection->owed && !connection->served) {
        hang_up(driver, connection);
        return;
    }
    if (cause < 0)
        count_loss(driver, connection, LOAD_ERROR_TLS, cause);
    else if (connection->owed)
        end_exchange(driver, connection, cause);
    reconnect(driver, connection);
}

const struct loop_handlers connection_handlers = {
    .opened = opened, .secured = secured, .received = received, .ended = ended};
