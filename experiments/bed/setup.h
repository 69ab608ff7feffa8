/* `setup` and `setup_client`: packages and commands, once for each host, before any build. */
#ifndef EXPERIMENTS_BED_SETUP_H
#define EXPERIMENTS_BED_SETUP_H

#include "base/schema.h"
#include "remote/host/journal.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema setup_rows[];

struct setup_request {
    struct journal *journal;
    const struct node *section; /* may be NULL */
    double deadline_s;
    /* Told what is being installed or run, and what a lab host skips. Optional. */
    void (*on_notice)(void *context, const char *text);
    void *context;
};

/* Installs the packages that are missing, with apt, dnf, yum or pacman, and runs the commands unless this host has
 * already run the same ones. A host that shares this machine's files (the lab's) only has its packages checked. */
bool setup_host(const struct setup_request *request, struct error *err);

#endif
