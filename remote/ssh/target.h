/* Where and how to log in. For a user's host, `ssh -G` fills it in, so that ssh_config means what it means to ssh.
 * A test bed that makes its own hosts fills in `typed`, `user`, the two keys, and an address or `dial`. */
#ifndef REMOTE_SSH_TARGET_H
#define REMOTE_SSH_TARGET_H

#include "remote/ssh/key.h"

struct ssh_paths {
    const char **items;
    size_t count;
};

struct ssh_target {
    const char *typed;
    const char *user, *hostname;
    int port;
    int family;               /* AF_UNSPEC, AF_INET or AF_INET6 */
    double timeout_s;         /* ConnectTimeout, or 0 */
    const char *const *proxy; /* a program whose input and output are the connection, or NULL */

    struct ssh_paths identities;
    bool identities_only;
    const char *agent; /* its socket, or NULL */

    struct ssh_paths known_hosts; /* the user's own file first */
    const char *known_as;         /* the name to look up there */
    const char *options;          /* that give ssh and ssh-copy-id the test bed's keys, each after a space, for cures */

    const struct ssh_key *key;                                   /* if set, the only key that is tried */
    struct wire host_key;                                        /* if set, the only one that is accepted */
    bool (*dial)(void *context, int *socket, struct error *err); /* if set, it makes the connection */
    void *context;
    const char *log; /* a local file in which the far end explains a failure, or NULL */
};

/* What a test bed says of a host. Only `typed` is needed. */
struct ssh_request {
    const char *typed; /* [user@]host, an alias, or ssh://[user@]host[:port] */
    int port;
    const char *identity, *known_hosts;
};

bool ssh_target_resolve(struct ssh_target *target, struct arena *arena, const struct ssh_request *request,
                        struct error *err);
/* Whether it is this machine, by its name or address alone. */
bool ssh_target_is_loopback(const struct ssh_target *target);
/* "ssh -p 2222 admin@host", with EXTRA options, for a user to run. */
const char *ssh_target_command(const struct ssh_target *target, struct arena *arena, const char *extra);

#endif
