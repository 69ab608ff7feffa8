/* One thread's view of the measured window: which phase it is in, and where each outcome is counted. */
#ifndef SERVER_LOAD_METER_H
#define SERVER_LOAD_METER_H

#include "server/load/percentiles.h"
#include "server/net/system.h"

enum phase {
    PHASE_CONNECTING,
    PHASE_WARMUP,
    PHASE_WINDOW,
    PHASE_DRAINING, /* nothing new is due, and the answers that are still owed come in */
};

struct meter {
    enum phase phase;
    uint64_t now_ns;
    uint64_t start_ns, end_ns; /* the end is NEVER_NS until meter_end, when a count of requests decides it */
    uint64_t next_edge_ns;     /* of the phase, or of the second */
    uint64_t start_cpu_ns, start_seen_ns;
    size_t second;
    uint64_t step_ns; /* the length of a second */
    struct percentiles *percentiles;
    struct histogram shared;           /* the latencies that it has given them */
    const char *start_line, *end_line; /* to print at the edges; may be NULL */
    struct tally before;               /* errors while connecting and warming up */
    struct tally tally;
};

/* Starts the warm-up. */
void meter_begin(struct meter *meter, uint64_t start_ns, uint64_t end_ns);
void meter_cross_edges(struct meter *meter);
/* Ends the window now, if it is open. */
void meter_end(struct meter *meter);

/* Reads the clock. All that is counted until the next call happened at that time. */
static inline void meter_tick(struct meter *meter)
{
    meter->now_ns = system_now_ns();
    if (meter->now_ns >= meter->next_edge_ns)
        meter_cross_edges(meter);
}

#define OUTCOME_NO_ENTRY UINT32_MAX

/* COUNT requests of one entry that were due together and ended alike. */
struct outcome {
    uint64_t due_ns, count;
    uint32_t entry;
};

void meter_right(struct meter *meter, struct outcome outcome);
void meter_error(struct meter *meter, enum load_error kind, int detail, struct outcome outcome);
/* A connection has become ready for requests. */
void meter_handshake(struct meter *meter, uint64_t dialled_ns, uint64_t connected_ns, bool resumed);

/* Flushes LINE to stdout, unless it is NULL. */
void meter_announce(const char *line);

#endif
