/* The search for the highest rate that meets the latency goals. */
#ifndef SERVER_LOAD_SEARCH_H
#define SERVER_LOAD_SEARCH_H

#include "server/load/run.h"

struct search_step {
    double rate, rps;
    uint64_t errors;
    bool met;
    uint64_t p50_ns, p99_ns;
};

struct search {
    struct search_step *steps;
    size_t count;
    double rate; /* the highest that met the goals, or 0 */
};

/* A closed loop finds the most that the server can do, and open loops then halve the range below that. TALLY, which
 * starts empty, gets the load at the rate found, or else the last one. Fails if no rate meets the goals. */
bool search_rate(struct run *run, struct search *search, struct tally *tally, struct arena *arena, struct error *err);

#endif
