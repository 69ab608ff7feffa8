/* What held a trial's load back, from the counters of its hosts. docs/why.md states the rules. */
#ifndef EXPERIMENTS_ANALYSIS_BOTTLENECK_H
#define EXPERIMENTS_ANALYSIS_BOTTLENECK_H

#include "experiments/analysis/dataset.h"

#define BOTTLENECK_UNKNOWN "unknown"
/* An open loop that gets less than this share of its rate is saturated. */
#define BOTTLENECK_RATE_MET 0.95

struct bottleneck {
    const char *name;     /* "server-cpu", "disk", BOTTLENECK_UNKNOWN...; it lasts as long as the rules */
    const char *evidence; /* a clause */
};

struct bottleneck_rules;

/* The least rate that is not saturated. ENOUGH is the trial's METRIC_ENOUGH, or NAN. */
double bottleneck_enough_rps(double offered, double enough);
/* Busy CPUs are a role's limit only if it had most of them, with its interrupts and stolen time. Any share may be NAN:
 * unknown stolen time counts as none, and a role whose own use is unknown may have had most. */
bool bottleneck_mostly_own(double own_pct, double softirq_pct, double steal_pct);

/* For trials that have these metrics. NULL if no host's counters are among them. */
const struct bottleneck_rules *bottleneck_rules(struct arena *arena, const char *const *metrics, size_t count);
/* VALUES has one for each of those metrics, or NAN. Without an ARENA there is no evidence. */
struct bottleneck bottleneck_find(const struct bottleneck_rules *rules, const double *values, struct arena *arena);

/* For each of DATA's cells, the one that more than half of its counted trials had; NULL if none was counted. */
const char **bottleneck_of_cells(const struct dataset *data);
/* For a sentence: "the client's CPU". */
const char *bottleneck_words(struct arena *arena, const char *name);

#endif
