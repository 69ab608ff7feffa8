/* When one thread's requests of an open loop fall due. A backlog is only a time in the past, and takes no memory. */
#ifndef SERVER_LOAD_SCHEDULE_H
#define SERVER_LOAD_SCHEDULE_H

#include <stdbool.h>

#include "base/random.h"

struct schedule {
    double interval_ns; /* the mean; 0 in a closed loop */
    double due_ns;      /* of the next request */
    double origin_ns, passed_ns;
    bool poisson;
    struct random random;
};

/* For thread INDEX of THREADS, which together send RATE requests a second from ORIGIN_NS on. */
struct schedule schedule_of(double rate, size_t index, size_t threads, uint64_t origin_ns, bool poisson, uint64_t seed);
/* How many requests are due by TIME_NS. For Poisson arrivals, any beyond the first are as many as are expected. */
uint64_t schedule_due_by(const struct schedule *schedule, uint64_t time_ns);
/* Moves on by COUNT requests. */
void schedule_pass(struct schedule *schedule, uint64_t count);

#endif
