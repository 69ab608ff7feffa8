#include "server/load/driver.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "base/text.h"
#include "server/load/connection.h"

enum {
    RECEIVE_BYTES = 32 * 1024,
    CHECK_EVERY_MS = 10,
    CHECK_US_PER_CONNECTION = 10, /* with many connections the checks thin out, to stay a small part of the work */
};

bool driver_open(struct driver *driver, struct error *err)
{
    bool automatic = text_equal(driver->settings->backend, "auto");
    struct loop_settings settings = {
        .backend = automatic ? "io_uring" : driver->settings->backend,
        .handlers = &connection_handlers,
        .owner = driver,
        .state_bytes = sizeof(struct connection *),
        .links = 2 * driver->connection_count, /* a closed link keeps its place until the next turn */
        .receive_bytes = RECEIVE_BYTES,
    };
    if (!loop_open(&driver->loop, &settings, err)) {
        settings.backend = "epoll";
        if (!automatic || !loop_open(&driver->loop, &settings, err))
            return false;
    }
    /* By default a timer may be 50 us late, which an open loop would charge to the server. */
    prctl(PR_SET_TIMERSLACK, 1);
    driver->connections = memory_new(driver->connection_count, sizeof *driver->connections);
    driver->meter.next_edge_ns = NEVER_NS;
    return true;
}

void driver_close(struct driver *driver)
{
    loop_close(&driver->loop);
    free(driver->connections);
}

/* How many more requests may go out, of the WANTED. */
static uint64_t allowance(const struct driver *driver, uint64_t wanted)
{
    bool limited = driver->settings->requests && driver->meter.phase >= PHASE_WINDOW;
    return limited ? MIN(wanted, driver->quota) : wanted;
}

static uint64_t spend(struct driver *driver, uint64_t wanted)
{
    uint64_t count = allowance(driver, wanted);
    if (driver->settings->requests && driver->meter.phase >= PHASE_WINDOW)
        driver->quota -= count;
    return count;
}

/* It stands for a request, or else a count of requests would never be reached once the server is gone. */
void driver_note_refusal(struct driver *driver)
{
    if (driver->interval_ns == 0)
        spend(driver, 1);
}

static double due_ns(const struct driver *driver, uint64_t request)
{
    return (double)driver->origin_ns + (double)request * driver->interval_ns;
}

/* The open loop's requests that were due by TIME_NS, and before the window's end, and have not gone out. */
static uint64_t backlog_at(const struct driver *driver, uint64_t time_ns)
{
    time_ns = MIN(time_ns, driver->meter.end_ns - 1);
    if (driver->interval_ns == 0 || time_ns < driver->origin_ns)
        return 0;
    uint64_t due = (uint64_t)((double)(time_ns - driver->origin_ns) / driver->interval_ns) + 1;
    return allowance(driver, due - MIN(due, driver->next_request));
}

/* Connections take turns, so that each of the server's workers gets its share. */
static void queue_idle(struct driver *driver, struct connection *connection)
{
    if (connection->queued)
        return;
    connection->queued = true;
    connection->next_idle = NULL;
    if (driver->first_idle)
        driver->last_idle->next_idle = connection;
    else
        driver->first_idle = connection;
    driver->last_idle = connection;
}

static void send_backlog(struct driver *driver)
{
    for (uint64_t backlog = backlog_at(driver, driver->meter.now_ns); backlog && driver->first_idle;) {
        struct connection *connection = driver->first_idle;
        driver->first_idle = connection->next_idle;
        connection->queued = false;
        if (!connection->up)
            continue;
        uint64_t count = spend(driver, MIN(backlog, driver->settings->pipeline));
        connection_send(driver, connection, (uint32_t)count, due_ns(driver, driver->next_request));
        driver->next_request += count;
        backlog -= count;
    }
}

static void send_batch(struct driver *driver, struct connection *connection)
{
    uint64_t count = spend(driver, driver->settings->pipeline);
    if (count)
        connection_send(driver, connection, (uint32_t)count, (double)driver->meter.now_ns);
}

void driver_offer(struct driver *driver, struct connection *connection)
{
    if (driver->meter.phase == PHASE_CONNECTING)
        return;
    if (driver->interval_ns > 0) {
        queue_idle(driver, connection);
        send_backlog(driver);
    } else if (driver->meter.phase != PHASE_DRAINING) {
        send_batch(driver, connection);
    }
}

/* Requests that were due by TIME_NS and found no free connection have timed out like any other. At a rate far beyond
 * the server's they are many, so those whose ages differ by under 0.1% are counted together. */
static void expire_backlog(struct driver *driver, uint64_t time_ns)
{
    uint64_t left = spend(driver, backlog_at(driver, time_ns));
    while (left) {
        uint64_t alike = (uint64_t)((double)driver->settings->timeout_ns / 1000 / driver->interval_ns);
        uint64_t count = MIN(left, MAX(alike, 1));
        meter_mishap(&driver->meter, MISHAP_TIMEOUT, 0, (uint64_t)due_ns(driver, driver->next_request), count);
        driver->next_request += count;
        left -= count;
    }
}

/* Returns the time of the next check. */
static uint64_t check_connections(struct driver *driver)
{
    uint64_t now_ns = driver->meter.now_ns, timeout_ns = driver->settings->timeout_ns;
    for (size_t i = 0; i < driver->connection_count; i++)
        connection_check(driver, &driver->connections[i]);
    expire_backlog(driver, now_ns - MIN(now_ns, timeout_ns));
    return now_ns + MAX(CHECK_EVERY_MS * NS_PER_MS, driver->connection_count * CHECK_US_PER_CONNECTION * NS_PER_US);
}

static bool turn(struct driver *driver, uint64_t deadline_ns, uint64_t *next_check_ns, struct error *err)
{
    if (!loop_turn(&driver->loop, MIN(deadline_ns, *next_check_ns), err))
        return false;
    meter_tick(&driver->meter);
    if (driver->meter.now_ns >= *next_check_ns)
        *next_check_ns = check_connections(driver);
    return !driver->loop.stopped || error_as(err, ERROR_INTERRUPTED, "interrupted");
}

bool driver_connect(struct driver *driver, struct error *err)
{
    for (size_t i = 0; i < driver->connection_count; i++) {
        meter_tick(&driver->meter);
        connection_open(driver, &driver->connections[i]);
    }
    for (uint64_t next_check_ns = system_now_ns() + CHECK_EVERY_MS * NS_PER_MS; driver->connecting;) {
        if (!turn(driver, NEVER_NS, &next_check_ns, err))
            return false;
    }
    return true;
}

static void begin(struct driver *driver, size_t index, double rate, uint64_t origin_ns)
{
    const struct load_settings *settings = driver->settings;
    uint64_t start_ns = origin_ns + settings->warmup_ns;
    driver->quota = settings->requests / settings->threads + (index < settings->requests % settings->threads);
    if (rate > 0) {
        /* The threads' schedules interleave into one even stream. */
        driver->interval_ns = 1e9 / rate * (double)settings->threads;
        driver->origin_ns = origin_ns + (uint64_t)(1e9 / rate * (double)index);
    }
    meter_begin(&driver->meter, start_ns, settings->requests ? NEVER_NS : start_ns + settings->duration_ns);
    /* The first requests go out even if this thread was kept from running for the whole of a very short window. */
    for (size_t i = 0; i < driver->connection_count; i++) {
        struct connection *connection = &driver->connections[i];
        if (connection->up && rate > 0)
            driver_offer(driver, connection);
        else if (connection->up)
            send_batch(driver, connection);
    }
}

static uint64_t drain_deadline_ns(const struct driver *driver)
{
    return driver->meter.phase == PHASE_DRAINING ? driver->meter.end_ns + driver->settings->timeout_ns : NEVER_NS;
}

static uint64_t next_deadline_ns(const struct driver *driver)
{
    uint64_t deadline_ns = MIN(driver->meter.next_edge_ns, drain_deadline_ns(driver));
    if (driver->first_idle && driver->meter.phase != PHASE_DRAINING && allowance(driver, 1))
        deadline_ns = MIN(deadline_ns, (uint64_t)ceil(due_ns(driver, driver->next_request)));
    return deadline_ns;
}

static bool finished(struct driver *driver)
{
    struct meter *meter = &driver->meter;
    if (driver->settings->requests && !driver->quota && !driver->owed)
        meter_end(meter);
    if (meter->phase != PHASE_DRAINING)
        return false;
    return (!driver->owed && !backlog_at(driver, meter->now_ns)) || meter->now_ns >= drain_deadline_ns(driver);
}

bool driver_run(struct driver *driver, size_t index, double rate, uint64_t origin_ns, struct error *err)
{
    begin(driver, index, rate, origin_ns);
    for (uint64_t next_check_ns = driver->meter.now_ns + CHECK_EVERY_MS * NS_PER_MS; !finished(driver);) {
        if (!turn(driver, next_deadline_ns(driver), &next_check_ns, err)) {
            meter_end(&driver->meter);
            return false;
        }
        send_backlog(driver);
    }
    for (size_t i = 0; i < driver->connection_count; i++)
        connection_abandon(driver, &driver->connections[i]);
    expire_backlog(driver, driver->meter.now_ns);
    return true;
}
