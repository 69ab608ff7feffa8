/* Logging in with a public key: the configured files first, through the agent where it holds them, then the agent's
 * other keys. */
#ifndef REMOTE_SSH_LOGIN_H
#define REMOTE_SSH_LOGIN_H

#include "remote/ssh/transport.h"

/* After the handshake. The error says what became of each key, and the cure. */
bool login_with_keys(struct transport *transport, const struct ssh_target *target, const struct ssh_wait *wait,
                     struct error *err);

#endif
