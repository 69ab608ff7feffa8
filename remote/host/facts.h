/* What a write-up says of a host. A fact that the host does not reveal is left out. The names are
 *   hostname, os, kernel, kernel_args, arch, cpu_model, cpu_count, cpus (those it was given), memory_bytes, boot_id,
 *   compiler (the first line of `cc --version`), vendor and product (DMI), instance_type, virtualization, user,
 *   address, region, zone_id, and zone, which is "unknown" for a host elsewhere that reveals none. */
#ifndef REMOTE_HOST_FACTS_H
#define REMOTE_HOST_FACTS_H

#include "remote/host/host.h"

struct fact {
    const char *name, *value;
};

struct facts {
    struct fact *items;
    size_t count;
};

/* One round trip in HOST_USER. */
bool facts_gather(struct host *host, struct arena *arena, struct facts *facts, struct error *err);
/* Runs SCRIPT in HOST_USER, and adds each line NAME=VALUE that it prints. */
bool facts_ask(struct host *host, const char *what, const char *script, struct arena *arena, struct facts *facts,
               struct error *err);
/* Copies VALUE; an empty or NULL one is left out. */
void facts_add(struct facts *facts, struct arena *arena, const char *name, const char *value);
/* Or NULL. */
const char *facts_get(const struct facts *facts, const char *name);

#endif
