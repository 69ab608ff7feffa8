/* One thread of a load: its share of the connections and of the requests. driver.c decides when requests go out, and
 * connection.c follows each connection's requests to their outcomes. */
#ifndef SERVER_LOAD_DRIVER_H
#define SERVER_LOAD_DRIVER_H

#include "server/load/meter.h"
#include "server/load/settings.h"
#include "server/net/loop.h"

struct connection {
    struct link *link; /* NULL while it waits to try again */
    uint32_t owed;     /* answers to the requests that it sent together */
    bool up;           /* connected */
    bool served;       /* this link has brought a whole reply */
    bool counted;      /* false for warm-up requests that a count of requests must leave out */
    bool queued;
    uint64_t since_ns; /* when it sent what is owed, or else began to connect */
    double due_ns;     /* of the first request owed */
    struct reply reply;
    struct connection *next_idle;
};

struct driver {
    const struct load_settings *settings;
    const struct address *address;
    struct connection *connections;
    size_t connection_count;
    size_t connecting; /* how many are */
    uint64_t owed;     /* by all connections */
    uint64_t quota;    /* requests still to send in the window, if a count of requests ends it */

    /* An open loop's request N is due at origin_ns + N * interval_ns. A backlog is only a number. */
    double interval_ns; /* 0 in a closed loop */
    uint64_t origin_ns, next_request;
    struct connection *first_idle, *last_idle;

    struct reply_memo memo;
    struct loop loop;
    struct meter meter;
};

/* Call these on the driver's own thread, with its first four members but `connections` set. */
bool driver_open(struct driver *driver, struct error *err);
/* Waits until every connection is made, or has failed. */
bool driver_connect(struct driver *driver, struct error *err);
/* Sends load from ORIGIN_NS, as thread INDEX of all, until the window has ended and nothing is owed. RATE is that of
 * all threads, or 0. */
bool driver_run(struct driver *driver, size_t index, double rate, uint64_t origin_ns, struct error *err);
/* Keeps the meter. */
void driver_close(struct driver *driver);

/* What connection.c asks of driver.c. CONNECTION is up, and nothing is owed on it. */
void driver_offer(struct driver *driver, struct connection *connection);
/* A connection attempt failed while nothing was owed. */
void driver_note_refusal(struct driver *driver);

#endif
