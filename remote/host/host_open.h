/* For test beds: giving a struct host its connection. */
#ifndef REMOTE_HOST_HOST_OPEN_H
#define REMOTE_HOST_HOST_OPEN_H

#include "remote/host/host.h"
#include "remote/ssh/target.h"

/* HOST has its name, target and traits. Its address, work and cache are found on the host unless they are set. It joins
 * the poll loop of PEER, another open host of the test bed, or NULL. A host that is still starting is tried again and
 * again for PATIENCE_S. What TARGET points to must outlive the host. Call host_close either way. */
bool host_open(struct host *host, const struct ssh_target *target, struct host *peer, double patience_s,
               struct error *err);
void host_close(struct host *host);
/* Whether they are one login on one machine, in one network namespace. */
bool host_is_same(const struct host *a, const struct host *b);

#endif
