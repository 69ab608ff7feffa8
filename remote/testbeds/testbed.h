/* A test bed: the hosts of one server, its services and its clients, whatever they are made of.
 *
 * A NODE here is what `testbed:` says once a file's path has been replaced by the file's mapping: NULL for the
 * default, the name of a kind (`lab`), or a mapping (`{lab: {clients: 2}}`, `{server: ...}`). */
#ifndef REMOTE_TESTBEDS_TESTBED_H
#define REMOTE_TESTBEDS_TESTBED_H

#include "base/schema.h"
#include "remote/host/facts.h"

/* Any of those, with testbed_check. */
extern const struct schema testbed_schema;

/* For a node that fits the rows: all that can be found wrong without a host, such as hosts in two zones. */
void testbed_check(const struct node *node, struct problems *problems);

struct testbed_outline {
    const char *kind; /* "lab", "vm", "ec2" or "hosts" */
    size_t count;     /* how many such test beds run side by side, each opened by a process of its own */
    size_t clients;   /* of each; 0 if load runs on the server's host */
    struct host_traits traits;
};
/* For a node that passed the checks. Touches no host. */
struct testbed_outline testbed_outline(const struct node *node);
/* How many test beds COUNT such nodes stand for between them. */
size_t testbed_total(const struct node *const *nodes, size_t count);

/* The mapping from services to their existing hosts, or NULL. */
const struct node *testbed_services(const struct node *node);
/* Reports each of SERVICES, as in a request, for which the test bed has no host and can make none. */
void testbed_check_services(const struct node *node, const struct node *services, struct problems *problems);
/* Whether the hosts of these names are one, as far as their `ssh` and `port` tell. */
bool testbed_same_host(const struct node *node, const char *a, const char *b);

struct testbed_request {
    const struct node *node; /* checked; must outlive the test bed */
    size_t index;            /* which of the outline's `count`, from 0 */
    /* A mapping whose keys name the hosts for services, or NULL. Existing hosts must include them all. */
    const struct node *services;
    bool only_reads; /* existing hosts get no folders, so `work` and `cache` must not be used */
    /* Hears of slow steps as they begin, until the test bed is closed, such as building an image. May be NULL. */
    void (*on_progress)(void *context, const char *text);
    /* A fact of the test bed as the run that is being resumed had it, or NULL. May be NULL. */
    const char *(*past_fact)(void *context, const char *name);
    void *context;
};

struct testbed {
    const char *kind;
    const char **names; /* of the hosts that were asked for: the server, the services, then the clients */
    size_t name_count, service_count, client_count;
    struct host **hosts; /* in that order, but each once */
    size_t host_count;
    struct host *server;
    struct node *aliases; /* from a host's name to that of an earlier one, where the two are one host */
    /* To be shown and kept with the run: why the lab fell back, that hosts share CPUs, that timings are emulated. */
    const char **notices;
    size_t notice_count;
    struct facts facts; /* kind; for the lab, isolation (namespaces or none); for guests, accelerator (kvm or tcg) */

    struct arena arena;
    const struct testbed_kind *driver;
    void *state; /* the driver's */
};

/* Makes or reaches every host and logs in. Call it from the main thread. On failure there is nothing to close. */
bool testbed_open(struct testbed *testbed, const struct testbed_request *request, struct error *err);
/* The host that has this name, or that stands for it: with no client of its own, "client" is the server. Else NULL. */
struct host *testbed_host(const struct testbed *testbed, const char *name);
/* "client" for 1, then "client-2" and so on. */
const char *testbed_client_name(struct arena *arena, size_t number);
/* The reverse, which takes "client-1" too; 0 for any other name. */
size_t testbed_client_number(const char *name);
/* Logs out, and ends the hosts if they are perfexp's own. They also end when this process does, however it does,
 * but for EC2 instances, which then wait for their deadline. */
void testbed_close(struct testbed *testbed);

/* A command that gives the user a shell on the host at INDEX while the test bed is open. It is NULL where they have
 * their own way in. */
bool testbed_entry(struct testbed *testbed, size_t index, const char **command, struct error *err);

/* The median time of a TCP handshake from FROM to PORT of the address of TO, whether or not anything listens
 * there. It is NAN if FROM has neither a C compiler nor ping. Fails, with the cure, if the port is blocked. */
bool testbed_round_trip(struct host *from, const struct host *to, int port, double *seconds, struct error *err);

#endif
