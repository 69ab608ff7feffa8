#include "server/load/percentiles.h"

#include <stdlib.h>

struct shared_second {
    struct histogram *latency; /* NULL before anything was timed, and once the percentiles are known */
    size_t threads;            /* that have finished it */
    uint64_t p50_ns, p99_ns;
};

static void settle(struct shared_second *second)
{
    if (!second->latency)
        return;
    second->p50_ns = histogram_percentile_ns(second->latency, 50);
    second->p99_ns = histogram_percentile_ns(second->latency, 99);
    free(second->latency);
    second->latency = NULL;
}

void percentiles_add(struct percentiles *all, size_t first, size_t end, const struct histogram *now,
                     struct histogram *before)
{
    pthread_mutex_lock(&all->lock);
    if (all->count < end)
        all->seconds = memory_resize(all->seconds, end, sizeof *all->seconds);
    while (all->count < end)
        all->seconds[all->count++] = (struct shared_second){0};
    if (now->count > before->count) {
        struct shared_second *second = &all->seconds[first];
        if (!second->latency)
            second->latency = memory_new(1, sizeof *second->latency);
        histogram_merge_since(second->latency, now, before);
    }
    for (size_t i = first; i < end; i++)
        if (++all->seconds[i].threads == all->threads)
            settle(&all->seconds[i]);
    pthread_mutex_unlock(&all->lock);
    *before = *now;
}

void percentiles_finish(struct percentiles *all, struct tally *tally)
{
    for (size_t i = 0; i < all->count; i++) {
        settle(&all->seconds[i]);
        if (i < tally->seconds) {
            tally->by_second[i].p50_ns = all->seconds[i].p50_ns;
            tally->by_second[i].p99_ns = all->seconds[i].p99_ns;
        }
    }
    free(all->seconds);
}
