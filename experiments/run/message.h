/* What a worker and its coordinator say to each other over a socket. */
#ifndef EXPERIMENTS_RUN_MESSAGE_H
#define EXPERIMENTS_RUN_MESSAGE_H

#include "experiments/trial/trial.h"
#include "store/rows/run.h"

/* Each names the fields of a message that it uses. */
enum message_kind {
    /* From the worker, at any time. */
    MESSAGE_STATUS,   /* text */
    MESSAGE_NOTE,     /* text */
    MESSAGE_FACT,     /* fact */
    MESSAGE_BUILD,    /* build */
    MESSAGE_RECALL,   /* key; answered with MESSAGE_VALUE */
    MESSAGE_REMEMBER, /* key, text */
    /* From the worker, which then waits to be told what is next. */
    MESSAGE_OPENED,
    MESSAGE_PREPARED,
    MESSAGE_TRIAL, /* trial */
    /* From the worker, at its end. */
    MESSAGE_FAILED, /* error: it cannot go on, and is restoring its hosts */
    MESSAGE_CLOSED, /* error, if its hosts are not as they were found */
    /* From the coordinator. */
    MESSAGE_VALUE,   /* text, if the key is known */
    MESSAGE_PREPARE, /* cells; with none, the whole plan */
    MESSAGE_ORDER,   /* order */
    MESSAGE_DISMISS,
};

struct message {
    enum message_kind kind;
    const char *key, *text;
    struct store_fact fact;
    struct store_build build;
    struct store_trial trial;
    struct trial_order order;
    const struct cell *cells;
    size_t cell_count;
    const struct error *error;
};

/* Both block, and return false once the other side has gone. All that is received lives in ARENA. */
bool message_send(int socket, const struct message *message);
bool message_receive(int socket, struct arena *arena, struct message *message);

#endif
