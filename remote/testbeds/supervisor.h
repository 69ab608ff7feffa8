/* A process that makes sure nothing outlasts perfexp. It has a session of its own and runs one child. When the
 * controller closes it or dies, by SIGKILL too, it kills all that descends from that child and removes the folder. */
#ifndef REMOTE_TESTBEDS_SUPERVISOR_H
#define REMOTE_TESTBEDS_SUPERVISOR_H

#include <sys/types.h>

#include "base/arena.h"

struct supervisor {
    const char *folder; /* private, under the cache */
    int lock;           /* held on the folder */
    pid_t process;      /* or 0 */
    int socket;         /* carries messages to and from the child */
};

struct supervisor_task {
    /* Runs in the supervisor, before it starts the child. May be NULL. */
    bool (*prepare)(void *context, struct error *err);
    /* Runs in the child. May be NULL. */
    bool (*set_up)(void *context, struct error *err);
    /* Runs in the child after set_up, with its end of the socket. If it returns, or is NULL, the child just stays. */
    void (*serve)(void *context, int socket);
    void *context;
};

/* Makes the folder, and removes those that a power cut left. After true, call supervisor_close. */
bool supervisor_open(struct supervisor *supervisor, struct arena *arena, struct error *err);
const char *supervisor_path(const struct supervisor *supervisor, struct arena *arena, const char *name);
/* Writes the file NAME in the folder. Unlike file_write it does not wait for the disk. */
bool supervisor_write(const struct supervisor *supervisor, const char *name, const char *text, mode_t mode,
                      struct error *err);
/* Returns once the task's set_up has ended, with its error. */
bool supervisor_start(struct supervisor *supervisor, const struct supervisor_task *task, double timeout_s,
                      struct error *err);
/* Returns once the processes and the folder are gone. Does nothing to a supervisor that is zeroed or closed. */
void supervisor_close(struct supervisor *supervisor);

#endif
