/* The tunings of a host, which are those of all the roles on it. */
#ifndef EXPERIMENTS_ROLES_HOST_TUNINGS_H
#define EXPERIMENTS_ROLES_HOST_TUNINGS_H

#include "experiments/roles/role.h"

/* Both sets in one, for two that do not clash. Either may be NULL. */
const struct node *host_tunings_join(const struct node *a, const struct node *b, struct arena *arena);
/* For two roles on one host: reports a setting that they want differently. */
void host_tunings_check(const struct role *a, const struct role *b, struct problems *problems);

#endif
