/* One thread of a load: its share of the connections and of the requests. driver.c decides when requests go out, and
 * connection.c follows each connection's requests to their outcomes. */
#ifndef SERVER_LOAD_DRIVER_H
#define SERVER_LOAD_DRIVER_H

#include "server/load/meter.h"
#include "server/load/schedule.h"
#include "server/load/settings.h"
#include "server/net/loop.h"

/* Requests that are the same and were due together, and so are counted in one step. */
struct group {
    uint64_t due_ns;
    uint32_t count; /* still owed */
    struct mix_choice choice;
};

struct connection {
    struct link *link; /* NULL while it waits to try again */
    uint32_t owed;     /* answers to the requests that it sent together */
    bool up;           /* connected, and past any TLS handshake */
    bool served;       /* this link has brought a whole reply */
    bool counted;      /* false for warm-up requests that a count of requests must leave out */
    bool queued;
    uint64_t since_ns;           /* when it sent what is owed, or else began to connect */
    uint64_t left;               /* requests that this link may still carry */
    struct group *groups, *next; /* those that it sent together, and the first that is owed */
    struct reply reply;
    struct connection *next_idle;
    uint64_t dialled_ns, connected_ns;
    struct tls_ticket *ticket; /* from its last link */
};

struct driver {
    const struct load_settings *settings;
    const struct address *address;
    struct connection *connections;
    size_t connection_count;
    size_t connecting; /* how many are */
    uint64_t owed;     /* by all connections */
    uint64_t quota;    /* requests still to send in the window, if a count of requests ends it */
    int shortage;      /* the errno by which this host could not open a connection, which ends the load */

    struct schedule schedule;
    struct connection *first_idle, *last_idle; /* in an open loop */
    bool uniform;                              /* every request is the same */
    struct mix_cursor cursor;
    struct group *groups; /* of all connections */

    struct tls_facts tls;     /* of its first handshake */
    struct reply_memo *memos; /* one for each entry */
    struct loop loop;
    struct meter meter;
};

/* What differs between the loads of one process. */
struct pace {
    double rate; /* of all threads, or 0 */
    uint64_t origin_ns, seed;
};

/* Call these on the driver's own thread, with `settings`, `address` and `connection_count` set. */
bool driver_open(struct driver *driver, struct error *err);
/* Waits until every connection is made, or has failed. */
bool driver_connect(struct driver *driver, struct error *err);
/* Sends load from the pace's origin, as thread INDEX of all, until the window has ended and nothing is owed. */
bool driver_run(struct driver *driver, size_t index, struct pace pace, struct error *err);
/* Keeps the meter. */
void driver_close(struct driver *driver);

/* What connection.c asks of driver.c. CONNECTION is up, and nothing is owed on it. */
void driver_offer(struct driver *driver, struct connection *connection);
/* A connection attempt failed while nothing was owed. */
void driver_note_refusal(struct driver *driver);
/* Whether CAUSE, with which an attempt failed at once, is this host's own limit. The load then ends. */
bool driver_note_shortage(struct driver *driver, int cause);
/* Whether any new request may still go out. */
bool driver_has_more(const struct driver *driver);

#endif
