/* A role's `setup`: packages and commands, once for each host, before any build. */
#ifndef EXPERIMENTS_BED_SETUP_H
#define EXPERIMENTS_BED_SETUP_H

#include "base/names.h"
#include "experiments/roles/listener.h"
#include "remote/host/journal.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema setup_rows[];

/* Installs the packages that are missing, with apt, dnf, yum or pacman, and runs the commands unless this host has
 * already run the same ones. A host that shares this machine's files (the lab's) only has its packages checked.
 * SECTION may be NULL. Afterwards it installs those of PROGRAMS that the host still lacks. */
bool setup_host(struct journal *journal, const struct node *section, const struct names *programs, double deadline_s,
                const struct listener *listener, struct error *err);

#endif
