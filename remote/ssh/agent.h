/* A client of ssh-agent. libssh2 1.10 has one, but it cannot ask for RSA signatures with SHA-2. */
#ifndef REMOTE_SSH_AGENT_H
#define REMOTE_SSH_AGENT_H

#include "remote/ssh/wait.h"
#include "remote/ssh/wire.h"

struct agent_key {
    struct wire blob;
    const char *comment;
};

bool agent_list(const char *socket_path, const struct ssh_wait *wait, struct arena *arena, struct agent_key **keys,
                size_t *count, struct error *err);
/* Adds the bare signature to OUT. */
bool agent_sign(const char *socket_path, const struct ssh_wait *wait, struct wire blob, struct wire algorithm,
                struct wire data, struct buffer *out, struct error *err);

#endif
