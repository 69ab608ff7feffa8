/* A kind of test bed: one file that defines one of these, and one row in each table of testbed.c. */
#ifndef REMOTE_TESTBEDS_KIND_H
#define REMOTE_TESTBEDS_KIND_H

#include "remote/host/host_open.h"
#include "remote/testbeds/testbed.h"

/* OPTIONS is the mapping under the kind's name, or NULL; for existing hosts it is the test bed's own mapping. */
struct testbed_kind {
    const char *name;
    struct host_traits traits;
    /* Fills in the count and the clients, and may change the traits. */
    void (*outline)(const struct node *options, struct testbed_outline *outline);
    void (*check)(const struct node *options, struct problems *problems); /* may be NULL */
    /* Adds a host for each of the test bed's names, and opens it. */
    bool (*open)(struct testbed *testbed, const struct node *options, const struct testbed_request *request,
                 struct error *err);
    /* As testbed_entry. May be NULL. */
    bool (*entry)(struct testbed *testbed, size_t index, const char **command, struct error *err);
    /* Called once the hosts are closed, even if `open` failed. May be NULL. */
    void (*close)(struct testbed *testbed);
};

extern const struct testbed_kind hosts_kind, lab_kind, vm_kind, ec2_kind;
extern const struct schema hosts_host_rows[], lab_rows[], vm_rows[], ec2_rows[];

/* The next host, with the outline's traits, to be filled in and given to host_open. */
struct host *testbed_add_host(struct testbed *testbed, const struct testbed_request *request, const char *name);
/* The names of a test bed's hosts, in their order. SERVICES is as in a request. */
const char **testbed_host_names(struct arena *arena, const struct node *services, size_t clients, size_t *count);
void testbed_add_alias(struct testbed *testbed, const char *name, const char *other);
/* For host_open: a host that was added before HOST, or NULL. */
struct host *testbed_peer(const struct testbed *testbed, const struct host *host);
void testbed_notice(struct testbed *testbed, const char *format, ...) PRINTF_LIKE(2);
void testbed_progress(const struct testbed_request *request, const char *text);
/* FOLDER/NAME-HASH, for a file in a cache that must be made again when its RECIPE changes. */
const char *testbed_cached_path(struct arena *arena, const char *folder, const char *name, const char *recipe);
/* The `outline` of a kind whose options have `clients` and `count`. */
void testbed_outline_own(const struct node *options, struct testbed_outline *outline);

#endif
