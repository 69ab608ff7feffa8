/* A deployment is a role on its host, for one trial: all that a step needs to run a command for that role. */
#ifndef EXPERIMENTS_ROLES_DEPLOYMENT_H
#define EXPERIMENTS_ROLES_DEPLOYMENT_H

#include "base/text.h"
#include "experiments/roles/role.h"
#include "remote/host/host.h"
#include "remote/host/process.h"

struct deployment {
    const struct role *role;
    struct host *host;
    struct journal *journal;
    const char *trial_folder;   /* TRIAL_DIR, which the roles of one host share, unless one has a `user` */
    const char *files_folder;   /* FILES_DIR, which is the role's own */
    const struct build *build;  /* or NULL */
    struct variables variables; /* secrets included */
    const struct node *deadlines;
    const char *account;     /* that a service with a `user` runs as, once that is found; else NULL */
    struct process *process; /* of a service, while it runs; else NULL */
};

/* One for each of a cell's roles, in their order. */
struct deployments {
    struct deployment *items;
    size_t count, service_count;
    struct deployment *server, *clients; /* among the items */
    size_t client_count;
    const struct build *probe; /* perfexp-load on the first client, if any service is probed */
};

/* COMMAND as it runs for the role: in TRIAL_DIR, with its variables. */
static inline struct process_spec deployment_spec(const struct deployment *deployment, const char *command)
{
    return (struct process_spec){
        .command = command, .folder = deployment->trial_folder, .variables = deployment->variables};
}

/* The path of the file NAME in its FILES_DIR. */
static inline const char *deployment_file(const struct deployment *deployment, const char *name, struct arena *arena)
{
    return arena_printf(arena, "%s/%s", deployment->files_folder, name);
}

/* The deployment of the role with that name, or NULL. */
static inline struct deployment *deployments_find(const struct deployments *all, const char *name)
{
    for (size_t i = 0; i < all->count; i++)
        if (text_equal(all->items[i].role->name, name))
            return &all->items[i];
    return NULL;
}

/* Whether another of ALL runs on the same machine as ONE. */
static inline bool deployments_share_machine(const struct deployments *all, const struct deployment *one)
{
    for (const struct deployment *other = all->items; other < all->items + all->count; other++)
        if (other != one && journal_same_machine(other->journal, one->journal))
            return true;
    return false;
}

/* The longest round trip to their hosts, if that is enough to shift a measured window; else 0. */
static inline double deployments_slow_link_s(const struct deployments *all)
{
    double longest_s = 0;
    for (size_t i = 0; i < all->count; i++)
        if (host_round_trip_s(all->items[i].host) > longest_s)
            longest_s = host_round_trip_s(all->items[i].host);
    return longest_s > 0.004 ? longest_s : 0;
}

/* One of the cell's `deadlines`. */
static inline double deployment_deadline_s(const struct deployment *deployment, const char *name)
{
    return node_seconds(deployment->deadlines, name, 0);
}

#endif
