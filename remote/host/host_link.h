/* What stands behind a struct host: its connection and shells, and the poll loop that a test bed's hosts share.
 * Private to remote/host. */
#ifndef REMOTE_HOST_HOST_LINK_H
#define REMOTE_HOST_HOST_LINK_H

#include "remote/host/shell.h"

/* After those of enum host_shell. Together they stay under sshd's default of ten sessions. */
enum {
    SLOT_HEARTBEAT = HOST_ROOT + 1,
    SLOT_TRANSFER,
    SLOT_KILLER,
    SLOT_COUNT,
};

struct link {
    struct arena arena;
    struct ssh_target target;
    const char *label;                 /* for messages: the name, and the target where a user typed one */
    struct ssh_connection *connection; /* NULL once it is lost, */
    struct error loss;                 /* for this reason */
    struct host *next;                 /* in the ring of the test bed's hosts */

    struct shell shells[SLOT_COUNT];
    const char **libraries;
    size_t library_count, script_count;
    const char *boot_id, *network; /* the latter names its network namespace */
    bool needs_sudo;
    struct error no_root; /* empty until sudo has refused */

    struct host_call heartbeat; /* its script is NULL while there is none */
    double heartbeat_interval_s, heartbeat_due_s;
};

/* Logs in, keeping the other hosts going meanwhile. The error does not name the host. */
bool link_connect(struct host *host, double timeout_s, struct ssh_connection **connection, struct error *err);
/* Drops the connection. Calls in progress stay with their shells, to fail when they are waited for. */
void link_lose(struct host *host, const char *cause);
/* False, with the reason, if the connection is lost. */
bool link_check(const struct host *host, struct error *err);
bool link_open_channel(struct host *host, struct shell *shell, const char *command, struct error *err);
/* Sends CALL to an open kept shell, after the libraries that it lacks. */
void link_send(struct shell *shell, struct host_call *call);
/* Does all that can be done without blocking, on every host of HOST's test bed. */
void link_pump_all(struct host *host);
/* Waits until one of them has something to do, for a tenth of a second or TIMEOUT_S at most. */
void link_poll_all(struct host *host, double timeout_s);

/* host_start, in any slot. */
bool link_start(struct host_call *call, size_t slot, struct error *err);

#endif
