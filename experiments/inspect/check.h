/* A rehearsal: all that would stop a run, found at once and before hours are spent. Nothing is stored. */
#ifndef EXPERIMENTS_INSPECT_CHECK_H
#define EXPERIMENTS_INSPECT_CHECK_H

#include "experiments/design/design.h"

enum check_verdict {
    CHECK_PASSED,
    CHECK_WARNED,
    CHECK_FAILED,
};

/* Valid during the callback, and with no secret in it. */
struct check_item {
    enum check_verdict verdict;
    const char *subject; /* "server", "network", "o3=on" */
    const char *text;    /* for an obstacle, the cause and the cure */
    const char *without; /* the value of --without that avoids it, or NULL */
};

struct check_listener {
    void (*status)(void *context, const char *text);
    void (*item)(void *context, const struct check_item *item);
    void *context;
};

/* Reaches each test bed, makes the builds, applies and undoes each level, and runs one short trial. Obstacles go to
 * the listener; false means that it could not get through them all. Call interrupt_catch first. */
bool check_experiment(const struct plan *plan, const struct check_listener *listener, struct error *err);

#endif
