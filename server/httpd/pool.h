/* All the workers, as threads or processes. The first runs on the caller's thread, so that a server with one worker
 * has one thread. A pool lasts as long as its process: the other workers end with that. */
#ifndef SERVER_HTTPD_POOL_H
#define SERVER_HTTPD_POOL_H

#include <sys/types.h>

#include "server/httpd/worker.h"

struct pool_slot {
    struct worker worker;
    int ready_fd;
    pid_t pid; /* if it is a child process */
    atomic_bool failed;
    struct error failure; /* its size also keeps the workers' counts off each other's cache lines */
};

struct pool {
    const struct server_settings *settings;
    struct pool_slot *slots; /* in memory that child processes share */
    int *listeners;
    uint16_t port;
};

/* Succeeds once every worker listens. */
bool pool_launch(struct pool *pool, const struct server_settings *settings, struct error *err);
/* Serves until system_stop, frees the port and ends the child processes. Fails if any worker did. */
bool pool_serve(struct pool *pool, struct error *err);

#endif
