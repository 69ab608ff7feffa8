#include "server/load/connection.h"

#include <errno.h>

static struct connection **connection_in(struct link *link)
{
    return (struct connection **)link->state;
}

/* In a closed loop, requests that went out together were due together, and are counted in one step. */
static uint32_t next_step(const struct driver *driver, uint32_t count)
{
    return driver->interval_ns > 0 ? 1 : count;
}

static void settle(struct driver *driver, struct connection *connection, uint32_t count)
{
    connection->due_ns += driver->interval_ns * count;
    connection->owed -= count;
    driver->owed -= count;
}

static void count_right(struct driver *driver, struct connection *connection, uint32_t count)
{
    for (uint32_t step = next_step(driver, count); count; count -= step) {
        if (connection->counted)
            meter_right(&driver->meter, (uint64_t)connection->due_ns, step);
        settle(driver, connection, step);
    }
}

static void count_mishap(struct driver *driver, struct connection *connection, enum mishap mishap, int detail,
                         uint32_t count)
{
    for (uint32_t step = next_step(driver, count); count; count -= step) {
        if (connection->counted)
            meter_mishap(&driver->meter, mishap, detail, (uint64_t)connection->due_ns, step);
        else
            tally_mishap(&driver->meter.before, mishap, detail, step);
        settle(driver, connection, step);
    }
}

static void count_verdict(struct driver *driver, struct connection *connection, enum verdict verdict)
{
    connection->served = true;
    if (verdict == VERDICT_RIGHT)
        count_right(driver, connection, 1);
    else if (verdict == VERDICT_WRONG_STATUS)
        count_mishap(driver, connection, MISHAP_STATUS, connection->reply.status, 1);
    else
        count_mishap(driver, connection, MISHAP_BODY, 0, 1);
}

/* Counts all that is owed as lost. Trouble with nothing owed is still one error. */
static void count_loss(struct driver *driver, struct connection *connection, enum mishap mishap, int detail)
{
    if (connection->owed)
        count_mishap(driver, connection, mishap, detail, connection->owed);
    else
        meter_mishap(&driver->meter, mishap, detail, 0, 1);
}

static void hang_up(struct driver *driver, struct connection *connection)
{
    if (!connection->link)
        return;
    link_close(&driver->loop, connection->link);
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
    count_loss(driver, connection, MISHAP_CONNECT, cause);
    hang_up(driver, connection);
}

void connection_open(struct driver *driver, struct connection *connection)
{
    if (!connection->owed)
        connection->since_ns = driver->meter.now_ns;
    connection->link = loop_connect(&driver->loop, driver->address);
    if (!connection->link) {
        fail_to_connect(driver, connection, errno);
        return;
    }
    *connection_in(connection->link) = connection;
    driver->connecting++;
}

/* What is still owed is asked for again on the new link, and keeps its times. */
static void reconnect(struct driver *driver, struct connection *connection)
{
    hang_up(driver, connection);
    if (driver->meter.phase == PHASE_CONNECTING)
        return;
    if (driver->meter.phase == PHASE_DRAINING && !connection->owed && driver->interval_ns == 0)
        return;
    if (driver->meter.phase >= PHASE_WINDOW) {
        driver->meter.tally.reconnects++;
        driver->meter.tally.resent += connection->owed;
    }
    connection_open(driver, connection);
}

static void send_owed(struct driver *driver, struct connection *connection)
{
    const struct request *request = &driver->settings->request;
    link_transmit(&driver->loop, connection->link,
                  (struct span){request->bytes.at, connection->owed * request->length});
}

void connection_send(struct driver *driver, struct connection *connection, uint32_t count, double due_ns)
{
    connection->owed = count;
    connection->due_ns = due_ns;
    connection->since_ns = driver->meter.now_ns;
    connection->counted = !driver->settings->requests || driver->meter.phase == PHASE_WINDOW;
    driver->owed += count;
    send_owed(driver, connection);
}

static bool overdue(const struct driver *driver, const struct connection *connection)
{
    return driver->meter.now_ns - connection->since_ns > driver->settings->timeout_ns;
}

void connection_abandon(struct driver *driver, struct connection *connection)
{
    count_mishap(driver, connection, MISHAP_TIMEOUT, 0, connection->owed);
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
        if (driver->meter.phase == PHASE_WARMUP || driver->meter.phase == PHASE_WINDOW)
            connection_open(driver, connection);
    } else if (connection->owed && overdue(driver, connection)) {
        time_out(driver, connection);
    } else if (!connection->up && overdue(driver, connection)) {
        fail_to_connect(driver, connection, ETIMEDOUT);
    }
}

static void opened(struct loop *loop, struct link *link)
{
    struct driver *driver = loop->settings.owner;
    struct connection *connection = *connection_in(link);
    meter_tick(&driver->meter);
    connection->up = true;
    driver->connecting--;
    if (connection->owed)
        send_owed(driver, connection);
    else
        driver_offer(driver, connection);
}

/* False if the link is of no more use. */
static bool read_replies(struct driver *driver, struct connection *connection, struct span *input)
{
    while (input->length) {
        size_t repeats = reply_take_repeats(&connection->reply, &driver->memo, input, connection->owed);
        if (repeats) {
            connection->served = true;
            count_right(driver, connection, (uint32_t)repeats);
            continue;
        }
        enum verdict verdict = VERDICT_MALFORMED;
        if (connection->owed)
            verdict = reply_read(&connection->reply, &driver->settings->expected, &driver->memo, input);
        if (verdict == VERDICT_PENDING)
            return true;
        if (verdict == VERDICT_MALFORMED) {
            count_loss(driver, connection, MISHAP_MALFORMED, 0);
            return false;
        }
        count_verdict(driver, connection, verdict);
        if (connection->reply.closes)
            return false;
    }
    return true;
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
    return connection->served && driver->settings->request.repeatable && !connection->link->held.length &&
           !body_continues(&connection->reply.body);
}

static void ended(struct loop *loop, struct link *link, int cause)
{
    struct driver *driver = loop->settings.owner;
    struct connection *connection = *connection_in(link);
    meter_tick(&driver->meter);
    if (!connection->up) {
        fail_to_connect(driver, connection, cause);
        return;
    }
    /* A server that turns every connection away is tried again at the next check, not in a tight loop. */
    if (!connection->owed && !connection->served) {
        hang_up(driver, connection);
        return;
    }
    enum verdict verdict = cause ? VERDICT_PENDING : reply_read_end(&connection->reply, &driver->settings->expected);
    if (verdict != VERDICT_PENDING)
        count_verdict(driver, connection, verdict);
    else if (connection->owed && !closed_between_replies(driver, connection))
        count_loss(driver, connection, MISHAP_CLOSED, cause);
    reconnect(driver, connection);
}

const struct loop_handlers connection_handlers = {.opened = opened, .received = received, .ended = ended};
