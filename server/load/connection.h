/* One connection of a load. Every request that it is given ends as exactly one outcome in the driver's meter. */
#ifndef SERVER_LOAD_CONNECTION_H
#define SERVER_LOAD_CONNECTION_H

#include "server/load/driver.h"

/* For a loop whose owner is the driver, and whose links each hold a pointer to their connection. */
extern const struct loop_handlers connection_handlers;

void connection_open(struct driver *driver, struct connection *connection);
/* Sends together the COUNT requests that its groups hold, which are no more than it has `left`. */
void connection_send(struct driver *driver, struct connection *connection, uint32_t count);
/* Gives up on what has taken longer than the timeout, and tries again after a failed attempt to connect. */
void connection_check(struct driver *driver, struct connection *connection);
/* Counts all that is owed as timed out, and closes. */
void connection_abandon(struct driver *driver, struct connection *connection);

#endif
