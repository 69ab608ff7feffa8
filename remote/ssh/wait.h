/* Waiting for one descriptor while logging in, under one deadline for all the steps. */
#ifndef REMOTE_SSH_WAIT_H
#define REMOTE_SSH_WAIT_H

#include <poll.h>

#include "base/error.h"

struct ssh_wait {
    double start_s, timeout_s;
    void (*idle)(void *context); /* called about ten times a second, to keep other connections going; may be NULL */
    void *context;
};

/* A missed deadline is ERROR_HOST_LOST. */
bool ssh_wait_for(const struct ssh_wait *wait, struct pollfd wanted, struct error *err);

#endif
