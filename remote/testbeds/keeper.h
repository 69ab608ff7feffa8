/* A process that makes sure nothing outlasts perfexp. It has a session of its own and runs one child. When the
 * controller closes it or dies, by SIGKILL too, it kills all that descends from that child and removes the folder. */
#ifndef REMOTE_TESTBEDS_KEEPER_H
#define REMOTE_TESTBEDS_KEEPER_H

#include <sys/types.h>

#include "base/arena.h"

struct keeper {
    const char *folder; /* private, under the cache */
    int lock;           /* held on the folder */
    pid_t process;      /* or 0 */
    int socket;         /* carries messages to and from the child */
};

struct keeper_task {
    /* Runs in the keeper, before it starts the child. May be NULL. */
    bool (*prepare)(void *context, struct error *err);
    /* Runs in the child. May be NULL. */
    bool (*set_up)(void *context, struct error *err);
    /* Runs in the child after set_up, with its end of the socket. If it returns, or is NULL, the child just stays. */
    void (*serve)(void *context, int socket);
    void *context;
};

/* Makes the folder, and removes those that a power cut left. After true, call keeper_close. */
bool keeper_open(struct keeper *keeper, struct arena *arena, struct error *err);
const char *keeper_path(const struct keeper *keeper, struct arena *arena, const char *name);
/* Writes the file NAME in the folder. Unlike file_write it does not wait for the disk. */
bool keeper_write(const struct keeper *keeper, const char *name, const char *text, mode_t mode, struct error *err);
/* Returns once the task's set_up has ended, with its error. */
bool keeper_start(struct keeper *keeper, const struct keeper_task *task, double timeout_s, struct error *err);
/* Returns once the processes and the folder are gone. Does nothing to a keeper that is zeroed or closed. */
void keeper_close(struct keeper *keeper);

#endif
