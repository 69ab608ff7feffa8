/* A run's worker processes, one for each pair of hosts, as the coordinator sees them. They end when it does. */
#ifndef EXPERIMENTS_RUN_WORKERS_H
#define EXPERIMENTS_RUN_WORKERS_H

#include <sys/types.h>

#include "experiments/bed/bed.h"
#include "experiments/run/message.h"

enum member_state {
    MEMBER_BUSY,
    MEMBER_IDLE,    /* it waits for an order */
    MEMBER_LEAVING, /* dismissed or failed: it is restoring its hosts */
    MEMBER_GONE,
};

struct member {
    const char *name; /* its test bed's in the store: "" for the first, then "2", "3"... */
    size_t index;
    enum member_state state;
    bool failed, dismissed;
    bool moved; /* its hosts are not the ones that had its name before a resume */
    pid_t pid;
    int socket;
    struct store_fact *facts; /* heard, and not yet stored */
    size_t fact_count;
};

struct crew {
    struct member *members;
    size_t count;
    size_t turn; /* whom to hear first, so that none is starved */
};

/* How many pairs of hosts the matrix's test beds have between them. */
size_t crew_size(const struct matrix *matrix);
/* Starts workers for the first COUNT pairs. REQUEST needs no test bed, pair or listener. On false, those that were
 * started are in the crew all the same. */
bool crew_start(struct crew *crew, const struct station_request *request, size_t count, struct arena *arena,
                struct error *err);
/* Waits a tenth of a second at most, and returns who spoke or NULL. A worker that ended in any way but the proper one
 * is heard as MESSAGE_CLOSED with an error. */
struct member *crew_listen(struct crew *crew, struct arena *arena, struct message *message);
size_t crew_count(const struct crew *crew, enum member_state state);
/* Makes each worker drop what it is doing and restore its hosts. */
void crew_interrupt(struct crew *crew);

#endif
