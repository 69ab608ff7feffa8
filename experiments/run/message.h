/* What a worker and its coordinator say to each other over a socket. Both are this program, so a field may be the
 * bytes of a struct. */
#ifndef EXPERIMENTS_RUN_MESSAGE_H
#define EXPERIMENTS_RUN_MESSAGE_H

#include "base/arena.h"

enum message_kind {
    /* From the worker, at any time. */
    MESSAGE_STATUS,   /* text */
    MESSAGE_NOTE,     /* text */
    MESSAGE_FACT,     /* host, name, value */
    MESSAGE_BUILD,    /* the fields of struct store_build after `testbed` */
    MESSAGE_RECALL,   /* key; answered with MESSAGE_VALUE */
    MESSAGE_REMEMBER, /* key, value */
    /* From the worker, which then waits to be told what is next. */
    MESSAGE_OPENED,
    MESSAGE_PREPARED,
    MESSAGE_TRIAL, /* a packed trial */
    /* From the worker, as its last words. Each carries a struct error, if there is one. */
    MESSAGE_FAILED, /* it cannot go on, and is restoring its hosts */
    MESSAGE_CLOSED,
    /* From the coordinator. */
    MESSAGE_VALUE,   /* value, or NULL */
    MESSAGE_PREPARE, /* an array of struct cell; with none, the whole plan */
    MESSAGE_ORDER,   /* a struct trial_order */
    MESSAGE_DISMISS,
};

enum {
    MESSAGE_MOST_FIELDS = 9
};

struct message {
    enum message_kind kind;
    struct message_field {
        const char *text; /* or NULL; once received, it is aligned for any type and a NUL follows it */
        size_t length;    /* 0 stands for the length of the text */
    } fields[MESSAGE_MOST_FIELDS];
};

/* Both block, and return false once the other side has gone. */
bool message_send(int socket, const struct message *message);
bool message_receive(int socket, struct arena *arena, struct message *message);

#endif
