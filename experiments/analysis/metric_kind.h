/* What a metric's name, or its unit, says about it. docs/numbers.md lists the words. */
#ifndef EXPERIMENTS_ANALYSIS_METRIC_KIND_H
#define EXPERIMENTS_ANALYSIS_METRIC_KIND_H

#include "base/arena.h"

enum metric_sort {
    METRIC_UNKNOWN,
    METRIC_RATE,   /* work in a time: higher is better */
    METRIC_MERIT,  /* anything else of which more is better */
    METRIC_TIME,   /* lower is better */
    METRIC_COST,   /* errors, bytes, energy: lower is better */
    METRIC_CPU_USE /* a busy CPU may be doing more work or wasting more */
};

struct metric_kind {
    enum metric_sort sort;
    double unit_s; /* of a time or a rate: 0.001 for "ms" and for "ops/ms"; 0 if the text does not say */
};

/* TEXT is a name such as "p99_us" or "Latency (ms)", or a unit such as "ns/op". */
struct metric_kind metric_kind_of(const char *text);
/* For a metric whose UNIT, or which way is BETTER ("higher" or "lower"), someone stated. Either may be NULL. */
struct metric_kind metric_kind_stated(const char *name, const char *unit, const char *better);
/* Whether it names a time, a size or a rate's time, as "p99_us" and "rps" do. */
bool metric_kind_has_unit(const char *text);
/* What turns a number in UNIT into one in the unit of NAME: 1 if that has none, and NAN if nothing does. */
double metric_kind_conversion(const char *unit, const char *name);
bool metric_kind_lower_is_better(struct metric_kind kind);
/* "p99", "90% Line". */
bool metric_kind_is_percentile(const char *text);
/* A name's words in lower case, followed by NULL: "realTime/op" is real, time, per, op. COUNT may be NULL. */
char **metric_kind_words(struct arena *arena, const char *text, size_t *count);

#endif
