/* TLS between a loop's backend and its owner, who sees only plain bytes. For loop.c. */
#ifndef SERVER_NET_ENCRYPTION_H
#define SERVER_NET_ENCRYPTION_H

#include "server/net/loop.h"

struct encryption {
    /* What sessions have to send. It waits here until another link's turn, so that the end of a handshake and the first
     * message travel together. */
    struct buffer wire;
    struct link *wire_owner;
    char output[LOOP_SPACE_BYTES], input[LOOP_SPACE_BYTES];
};

/* Gives a link that has just opened its session. */
void encryption_begin(struct loop *loop, struct link *link);
void encryption_receive(struct loop *loop, struct link *link, struct span wire);
void encryption_transmit(struct loop *loop, struct link *link, struct span plain);
/* Sends close_notify on a link that has nothing else to send. */
void encryption_shut(struct loop *loop, struct link *link);

/* What this file needs of loop.c. */
void link_deliver(struct loop *loop, struct link *link, struct span plain);
void link_send(struct loop *loop, struct link *link, struct span bytes);
void link_end(struct loop *loop, struct link *link, int cause);

#endif
