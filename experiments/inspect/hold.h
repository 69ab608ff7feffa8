/* Keeps the hosts in one cell, with its server running, for people to log in and look. */
#ifndef EXPERIMENTS_INSPECT_HOLD_H
#define EXPERIMENTS_INSPECT_HOLD_H

#include "experiments/trial/trial.h"

struct hold_listener {
    void (*status)(void *context, const char *text);
    void (*warning)(void *context, const char *text);
    /* The cell is in force, as the trial's evidence shows, and its server is ready. */
    void (*holding)(void *context, const struct trial *trial);
    void *context;
};

/* Uses the first test bed. An interrupt ends the hold; that is success, once the hosts are restored. A server that
 * dies ends it too, as a failure. Call interrupt_catch first. */
bool hold_cell(const struct plan *plan, const struct cell *cell, const struct hold_listener *listener,
               struct error *err);

#endif
