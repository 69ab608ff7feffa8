/* A run's worker processes, one for each test bed, as the coordinator sees them. They end when it does. */
#ifndef EXPERIMENTS_RUN_WORKERS_H
#define EXPERIMENTS_RUN_WORKERS_H

#include <sys/types.h>

#include "experiments/run/message.h"

enum worker_state {
    WORKER_BUSY,
    WORKER_IDLE,    /* it waits for an order */
    WORKER_LEAVING, /* dismissed or failed: it is restoring its hosts */
    WORKER_GONE,
};

struct worker {
    const char *name; /* its test bed's in the store: "" for the first, then "2", "3"... */
    size_t index;
    enum worker_state state;
    bool failed, dismissed;
    const char *hosts, *first_hosts; /* by name: its own, and those on which its test bed began the run */
    bool suspended; /* by Ctrl-Z, since its last trial: the next that it reports may have been timed wrongly */
    struct trial_order order; /* its latest */
    pid_t pid;
    int socket;
    struct store_fact *facts; /* heard, and not yet stored */
    size_t fact_count;
};

struct workers {
    struct worker *items;
    size_t count;
    size_t turn; /* whom to hear first, so that none is starved */
};

/* Starts one for each of the first COUNT test beds. REQUEST needs no test bed, index or listener. On false, those that
 * were started are among WORKERS all the same. */
bool workers_start(struct workers *workers, const struct bed_request *request, size_t count, struct arena *arena,
                   struct error *err);
/* Waits a tenth of a second at most, and returns who spoke or NULL. A worker that ended in any way but the proper one
 * is heard as MESSAGE_CLOSED with an error. */
struct worker *workers_listen(struct workers *workers, struct arena *arena, struct message *message);
/* If Ctrl-Z was pressed, stops the workers and this process, and returns once that is continued. */
void workers_suspend_if_asked(struct workers *workers);
size_t workers_count(const struct workers *workers, enum worker_state state);
/* Makes each worker drop what it is doing and restore its hosts. */
void workers_interrupt(struct workers *workers);

#endif
