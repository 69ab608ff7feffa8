#include "server/load/driver.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "base/text.h"
#include "server/load/connection.h"

enum {
    RECEIVE_BYTES = 32 * 1024,
    HANDSHAKES_AT_ONCE = 64, /* before the load, lest thousands wait for each other until they time out */
    CHECK_EVERY_MS = 10,
    CHECK_US_PER_CONNECTION = 10, /* with many connections the checks thin out, to stay a small part of the work */
};

/* A closed loop of one request needs one group, however deep its pipeline. */
static void allocate(struct driver *driver)
{
    const struct load_settings *settings = driver->settings;
    driver->uniform = mix_is_uniform(&settings->mix);
    size_t each = driver->uniform && settings->rate == 0 && !settings->goal_count ? 1 : settings->pipeline;
    driver->connections = memory_new(driver->connection_count, sizeof *driver->connections);
    driver->groups = memory_new(driver->connection_count * each, sizeof *driver->groups);
    driver->memos = memory_new(settings->mix.count, sizeof *driver->memos);
    for (size_t i = 0; i < driver->connection_count; i++)
        driver->connections[i].groups = &driver->groups[i * each];
    for (size_t i = 0; i < settings->mix.count && settings->mix.entries[i].name; i++)
        tally_add_entry(&driver->meter.tally, settings->mix.entries[i].name);
}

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
        .tls = driver->settings->tls,
    };
    if (!loop_open(&driver->loop, &settings, err)) {
        settings.backend = "epoll";
        if (!automatic || !loop_open(&driver->loop, &settings, err))
            return false;
    }
    /* By default a timer may be 50 us late, which an open loop would charge to the server. */
    prctl(PR_SET_TIMERSLACK, 1);
    allocate(driver);
    driver->meter.next_edge_ns = NEVER_NS;
    return true;
}

void driver_close(struct driver *driver)
{
    loop_close(&driver->loop);
    for (size_t i = 0; i < driver->connection_count; i++)
        tls_release_ticket(driver->connections[i].ticket);
    free(driver->connections);
    free(driver->groups);
    free(driver->memos);
}

static bool is_open_loop(const struct driver *driver)
{
    return driver->schedule.interval_ns > 0;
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
    if (!is_open_loop(driver))
        spend(driver, 1);
}

bool driver_note_shortage(struct driver *driver, int cause)
{
    bool own = cause == EADDRNOTAVAIL || cause == EMFILE || cause == ENFILE || cause == ENOBUFS || cause == ENOMEM;
    if (own)
        driver->shortage = cause;
    return own;
}

static bool explain_shortage(const struct driver *driver, struct error *err)
{
    if (driver->shortage == EADDRNOTAVAIL)
        return error_set(err, "this client ran out of local ports, or has no address from which to reach the server; "
                              "that is its own limit and not the server's, so widen its sysctl "
                              "net.ipv4.ip_local_port_range, open fewer connections, or add clients");
    return error_set(err,
                     "this client cannot open another connection: %s; that is its own limit and not the server's, so "
                     "open fewer connections, or add clients",
                     strerror(driver->shortage));
}

/* The open loop's requests that were due by TIME_NS, and before the window's end, and have not gone out. */
static uint64_t backlog_at(const struct driver *driver, uint64_t time_ns)
{
    return allowance(driver, schedule_due_by(&driver->schedule, MIN(time_ns, driver->meter.end_ns - 1)));
}

bool driver_has_more(const struct driver *driver)
{
    return driver->meter.phase == PHASE_DRAINING ? backlog_at(driver, NEVER_NS) : allowance(driver, 1);
}

static struct group next_group(struct driver *driver, uint64_t due_ns, uint64_t count)
{
    return (struct group){due_ns, (uint32_t)count, mix_choose(&driver->settings->mix, &driver->cursor)};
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
    while (driver->first_idle && backlog_at(driver, driver->meter.now_ns)) {
        struct connection *connection = driver->first_idle;
        driver->first_idle = connection->next_idle;
        connection->queued = false;
        if (!connection->up || connection->owed)
            continue;
        uint32_t count = 0;
        do {
            connection->groups[count++] = next_group(driver, (uint64_t)driver->schedule.due_ns, spend(driver, 1));
            schedule_pass(&driver->schedule, 1);
        } while (count < MIN(driver->settings->pipeline, connection->left) && backlog_at(driver, driver->meter.now_ns));
        connection_send(driver, connection, count);
    }
}

static void send_batch(struct driver *driver, struct connection *connection)
{
    uint64_t count = spend(driver, MIN(driver->settings->pipeline, connection->left));
    if (!count)
        return;
    if (driver->uniform)
        connection->groups[0] = (struct group){driver->meter.now_ns, .count = (uint32_t)count};
    for (size_t i = 0; !driver->uniform && i < count; i++)
        connection->groups[i] = next_group(driver, driver->meter.now_ns, 1);
    connection_send(driver, connection, (uint32_t)count);
}

void driver_offer(struct driver *driver, struct connection *connection)
{
    if (driver->meter.phase == PHASE_CONNECTING)
        return;
    if (is_open_loop(driver)) {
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
    for (uint64_t left; (left = backlog_at(driver, time_ns));) {
        uint64_t alike = (uint64_t)((double)driver->settings->timeout_ns / 1000 / driver->schedule.interval_ns);
        uint64_t count = spend(driver, MIN(left, MAX(alike, 1)));
        uint32_t entry = mix_choose(&driver->settings->mix, &driver->cursor).entry;
        meter_error(&driver->meter, LOAD_ERROR_TIMEOUT, 0,
                    (struct outcome){(uint64_t)driver->schedule.due_ns, count, entry});
        schedule_pass(&driver->schedule, count);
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
    if (driver->shortage)
        return explain_shortage(driver, err);
    return !driver->loop.stopped || error_as(err, ERROR_INTERRUPTED, "interrupted");
}

bool driver_connect(struct driver *driver, struct error *err)
{
    size_t opened = 0, at_once = driver->settings->tls ? HANDSHAKES_AT_ONCE : SIZE_MAX;
    for (uint64_t next_check_ns = system_now_ns() + CHECK_EVERY_MS * NS_PER_MS;;) {
        /* Once one has failed, the others are not made to wait for their turn to fail. */
        while (opened < driver->connection_count && !driver->shortage &&
               (driver->connecting < at_once || driver->meter.before.first_error[0])) {
            meter_tick(&driver->meter);
            connection_open(driver, &driver->connections[opened++]);
        }
        if (!driver->connecting)
            return !driver->shortage || explain_shortage(driver, err);
        if (!turn(driver, NEVER_NS, &next_check_ns, err))
            return false;
    }
}

/* Connections that began together would otherwise all end together, again and again. */
static void stagger(struct driver *driver)
{
    double limit = (double)driver->settings->requests_per_connection;
    for (size_t i = 0; i < driver->connection_count; i++)
        driver->connections[i].left -= (uint64_t)(limit * (double)i / (double)driver->connection_count);
}

static void begin(struct driver *driver, size_t index, struct pace pace)
{
    const struct load_settings *settings = driver->settings;
    uint64_t start_ns = pace.origin_ns + settings->warmup_ns;
    driver->quota = settings->requests / settings->threads + (index < settings->requests % settings->threads);
    driver->cursor = mix_cursor_of(&settings->mix, index, settings->threads, pace.seed);
    if (pace.rate > 0)
        driver->schedule = schedule_of(pace.rate, index, settings->threads, pace.origin_ns, settings->poisson,
                                       random_next(&driver->cursor.random));
    stagger(driver);
    meter_begin(&driver->meter, start_ns, settings->requests ? NEVER_NS : start_ns + settings->duration_ns);
    /* The first requests go out even if this thread was kept from running for the whole of a very short window. */
    for (size_t i = 0; i < driver->connection_count; i++) {
        struct connection *connection = &driver->connections[i];
        if (connection->up && pace.rate > 0)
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
        deadline_ns = MIN(deadline_ns, (uint64_t)ceil(driver->schedule.due_ns));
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

bool driver_run(struct driver *driver, size_t index, struct pace pace, struct error *err)
{
    begin(driver, index, pace);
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
