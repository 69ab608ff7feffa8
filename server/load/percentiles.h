/* The p50 and p99 of each second of the window, over all threads. A second's histogram is kept only until every thread
 * has added its part, so memory does not grow with the window. */
#ifndef SERVER_LOAD_PERCENTILES_H
#define SERVER_LOAD_PERCENTILES_H

#include <pthread.h>

#include "server/load/tally.h"

/* Set the first two, and leave the rest zero. */
struct percentiles {
    pthread_mutex_t lock;
    size_t threads;
    struct shared_second *seconds;
    size_t count;
};

/* One thread has finished the seconds from FIRST up to END, and all that it timed in them was in FIRST. That is what
 * its histogram NOW holds beyond BEFORE, which is then brought up to date. */
void percentiles_add(struct percentiles *all, size_t first, size_t end, const struct histogram *now,
                     struct histogram *before);
/* Once the threads have ended: puts the percentiles in TALLY's seconds, and frees the rest. */
void percentiles_finish(struct percentiles *all, struct tally *tally);

#endif
