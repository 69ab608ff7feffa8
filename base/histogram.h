/* Latencies in nanoseconds, in a fixed space. Each power of two is cut into 128 buckets, so a percentile is within
 * 0.4% of a value that was recorded; the count, the mean, the minimum and the maximum are kept apart from the
 * buckets. Merging loses nothing. `struct histogram h = {0}` is empty. It is 39 kB, and owns no memory. */
#ifndef BASE_HISTOGRAM_H
#define BASE_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum {
    HISTOGRAM_PRECISION_BITS = 7,
    HISTOGRAM_RANGE_BITS = 44, /* 4.9 hours; longer values share the last bucket */
    HISTOGRAM_BUCKETS = (HISTOGRAM_RANGE_BITS - HISTOGRAM_PRECISION_BITS + 1) << HISTOGRAM_PRECISION_BITS,
};

struct histogram {
    uint64_t count, min_ns, max_ns;
    double sum_ns;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

/* Records VALUE_NS as having been seen COUNT times. */
void histogram_add(struct histogram *histogram, uint64_t value_ns, uint64_t count);
void histogram_merge(struct histogram *into, const struct histogram *other);
/* Merges what NOW has gained since it was BEFORE, each value as the middle of its bucket. */
void histogram_merge_since(struct histogram *into, const struct histogram *now, const struct histogram *before);
/* The least value that PERCENT (0 to 100) of the samples do not exceed. This and the mean are 0 without samples. */
uint64_t histogram_percentile_ns(const struct histogram *histogram, double percent);
double histogram_mean_ns(const struct histogram *histogram);

/* One line, safe inside a JSON string: "ns MIN MAX SUM LOW:COUNT LOW:COUNT ...", LOW being a bucket's least value. */
void histogram_write(const struct histogram *histogram, struct buffer *out);
/* Replaces HISTOGRAM with what histogram_write wrote. False if TEXT is anything else. */
bool histogram_parse(const char *text, struct histogram *histogram);

/* The percentiles that results report, with the names of their metrics. Ends with {0}. */
struct histogram_metric {
    const char *name; /* "p99_us" */
    double percent;
};
extern const struct histogram_metric histogram_metrics[];

#endif
