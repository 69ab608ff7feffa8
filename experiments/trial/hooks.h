/* The section `hooks`: the user's commands at fixed points of a trial. */
#ifndef EXPERIMENTS_TRIAL_HOOKS_H
#define EXPERIMENTS_TRIAL_HOOKS_H

#include "experiments/roles/deployment.h"
#include "experiments/trial/recorder.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema hook_rows[];

/* Whether HOOK, an item of one of those lists, runs for ROLE: on its host, and with its variables. */
bool hook_runs_on(const struct node *hook, const struct role *role);

/* Set the first three, and leave the rest zero. */
struct hooks {
    const struct node *section; /* or NULL */
    const struct deployments *deployments;
    struct recorder *recorder;
    struct hook_process *started;
    size_t count;
};

/* Runs those at POINT, such as "after_ready", in order, and stops at one that fails. What they leave in the background
 * lives until hooks_stop. */
bool hooks_run(struct hooks *hooks, const char *point, struct error *err);
/* Ends what hooks left running, and records their output. */
bool hooks_stop(struct hooks *hooks, struct error *err);

#endif
