/* The folded stacks of a run's profiling trials, by cell, as CPU time per request. */
#ifndef EXPERIMENTS_REPORT_PROFILES_PROFILES_H
#define EXPERIMENTS_REPORT_PROFILES_PROFILES_H

#include "base/names.h"
#include "experiments/report/writeup.h"

/* CPU time in the profiles' unit. Its variance is that of counting samples. */
struct cost {
    double value, variance;
};

struct stack {
    const uint32_t *frames; /* from the root, as numbers of `functions` */
    size_t depth;
    struct cost cost;
};

struct profile {
    const char *name; /* as --cell takes it */
    const uint16_t *levels;
    const char *service;  /* that was sampled, such as "server" */
    struct stack *stacks; /* the same stack may be there once for each trial */
    size_t stack_count;
    struct cost total;
    size_t trials;
    double samples, requests;
    bool whole_host, user_only, no_stacks;
};

struct profiles {
    struct names functions; /* as folded: kernel frames end in _[k] */
    struct profile *items;  /* those with the fewest changes first */
    size_t count;
    const char *unit; /* "µs per request", or "ms per trial" if the load counts no requests */
    bool per_request;
};

/* Those of the service that was profiled last. There may be none. */
bool profiles_load(const struct writeup *writeup, struct profiles *out, struct error *err);
/* Loads them and keeps only the write-up's cells, in that order; with no cells it keeps all. Fails if one of those has
 * no profile, or none has. */
bool profiles_choose(const struct writeup *writeup, struct profiles *out, struct error *err);
/* Narrows those that were chosen to the two of a comparison, which by default are the first and the last. */
bool profiles_keep_two(const struct writeup *writeup, struct profiles *chosen, struct error *err);
/* Fails if what one shows is hidden in the other, which would look like a change. */
bool profiles_comparable(const struct profile *a, const struct profile *b, struct error *err);
const struct profile *profiles_find(const struct record *record, const struct profiles *profiles,
                                    const uint16_t *levels);

bool profiles_in_kernel(const struct profiles *profiles, uint32_t function);
/* Without the kernel's mark. */
const char *profiles_function_name(struct arena *arena, const struct profiles *profiles, uint32_t function);
/* Sentences on what comparable profiles could and could not see. */
const char *profiles_limits(struct arena *arena, const struct profile *const *sides, size_t count);

/* SUM + FACTOR * COST, for costs that were sampled apart. */
struct cost cost_add(struct cost sum, double factor, struct cost cost);
/* COST, with the variance of one more of PROFILE's samples: to have seen nothing is no proof that nothing is there. */
struct cost cost_with_doubt(const struct profile *profile, struct cost cost);
/* How many standard errors it lies from zero. */
double cost_clarity(struct cost cost);
/* With its 95% interval. */
struct interval cost_interval(struct cost cost);

enum {
    COST_CLEAR = 3 /* standard errors: among hundreds of functions, some would reach two by chance */
};

#endif
