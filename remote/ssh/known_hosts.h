/* Host keys, checked strictly. `ssh-keygen -F` does the look-up, because libssh2's own misses wildcards, accepts
 * revoked keys and stops at the first line that it cannot read. */
#ifndef REMOTE_SSH_KNOWN_HOSTS_H
#define REMOTE_SSH_KNOWN_HOSTS_H

#include "remote/ssh/target.h"

struct known_hosts {
    const struct ssh_target *target;
    struct arena *arena;
    struct known_key *keys;
    size_t count;
};

bool known_hosts_load(struct known_hosts *known, struct arena *arena, const struct ssh_target *target,
                      struct error *err);
/* Host key algorithms for libssh2, those that can be checked first. */
const char *known_hosts_algorithms(const struct known_hosts *known);
/* The error gives the command that cures it. */
bool known_hosts_check(const struct known_hosts *known, struct wire shown, struct error *err);

#endif
