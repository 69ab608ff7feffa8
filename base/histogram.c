#include "base/histogram.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const struct histogram_metric histogram_metrics[] = {
    {"min_us", 0},       {"p50_us", 50},  {"p75_us", 75},
    {"p90_us", 90},      {"p99_us", 99},  {"p999_us", 99.9},
    {"p9999_us", 99.99}, {"max_us", 100}, {0},
};

static size_t bucket_of(uint64_t value)
{
    if (value >> HISTOGRAM_RANGE_BITS)
        return HISTOGRAM_BUCKETS - 1;
    int top_bit = 63 - __builtin_clzll(value | 1U << HISTOGRAM_PRECISION_BITS);
    size_t shift = (size_t)(top_bit - HISTOGRAM_PRECISION_BITS);
    return (shift << HISTOGRAM_PRECISION_BITS) + (size_t)(value >> shift);
}

static uint64_t bucket_low(size_t bucket)
{
    size_t octave = bucket >> HISTOGRAM_PRECISION_BITS;
    size_t shift = octave ? octave - 1 : 0;
    return (uint64_t)(bucket - (shift << HISTOGRAM_PRECISION_BITS)) << shift;
}

static void widen(struct histogram *histogram, uint64_t min_ns, uint64_t max_ns)
{
    if (histogram->count == 0 || min_ns < histogram->min_ns)
        histogram->min_ns = min_ns;
    if (max_ns > histogram->max_ns)
        histogram->max_ns = max_ns;
}

void histogram_add(struct histogram *histogram, uint64_t value_ns, uint64_t count)
{
    if (count == 0)
        return;
    widen(histogram, value_ns, value_ns);
    histogram->count += count;
    histogram->sum_ns += (double)value_ns * (double)count;
    histogram->buckets[bucket_of(value_ns)] += count;
}

void histogram_merge(struct histogram *into, const struct histogram *other)
{
    if (other->count == 0)
        return;
    widen(into, other->min_ns, other->max_ns);
    into->count += other->count;
    into->sum_ns += other->sum_ns;
    for (size_t i = bucket_of(other->min_ns); i <= bucket_of(other->max_ns); i++)
        into->buckets[i] += other->buckets[i];
}

void histogram_merge_since(struct histogram *into, const struct histogram *now, const struct histogram *before)
{
    for (size_t i = bucket_of(now->min_ns); i <= bucket_of(now->max_ns); i++)
        histogram_add(into, (bucket_low(i) + bucket_low(i + 1)) / 2, now->buckets[i] - before->buckets[i]);
}

uint64_t histogram_percentile_ns(const struct histogram *histogram, double percent)
{
    /* 99.9% of 1,000 comes out a hair above 999 in binary, which must not round up to 1,000. */
    double rank = ceil(percent / 100 * (double)histogram->count * (1 - 1e-14));
    if (rank >= (double)histogram->count)
        return histogram->max_ns;
    if (rank <= 1)
        return histogram->min_ns;
    size_t bucket = bucket_of(histogram->min_ns);
    for (uint64_t seen = histogram->buckets[bucket]; (double)seen < rank;)
        seen += histogram->buckets[++bucket];
    uint64_t middle = (bucket_low(bucket) + bucket_low(bucket + 1)) / 2;
    return MIN(MAX(middle, histogram->min_ns), histogram->max_ns);
}

double histogram_mean_ns(const struct histogram *histogram)
{
    return histogram->count ? histogram->sum_ns / (double)histogram->count : 0;
}

void histogram_write(const struct histogram *histogram, struct buffer *out)
{
    buffer_printf(out, "ns %" PRIu64 " %" PRIu64 " %.0f", histogram->min_ns, histogram->max_ns, histogram->sum_ns);
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        if (histogram->buckets[i])
            buffer_printf(out, " %" PRIu64 ":%" PRIu64, bucket_low(i), histogram->buckets[i]);
    }
}

static bool starts_number(const char *text, char separator)
{
    return text[0] == separator && isdigit((unsigned char)text[1]);
}

static bool scan_integer(const char **text, char separator, uint64_t *value)
{
    if (!starts_number(*text, separator))
        return false;
    char *rest;
    errno = 0;
    *value = strtoull(*text + 1, &rest, 10);
    *text = rest;
    return errno == 0;
}

static bool parse_buckets(const char *text, struct histogram *histogram)
{
    size_t first = bucket_of(histogram->min_ns), last = bucket_of(histogram->max_ns);
    while (*text) {
        uint64_t low, count;
        if (!scan_integer(&text, ' ', &low) || !scan_integer(&text, ':', &count))
            return false;
        size_t bucket = bucket_of(low);
        if (bucket < first || bucket > last || __builtin_add_overflow(histogram->count, count, &histogram->count))
            return false;
        histogram->buckets[bucket] += count;
    }
    /* A text that was cut short lacks the maximum's bucket. */
    return histogram->count ? histogram->buckets[first] && histogram->buckets[last] : histogram->max_ns == 0;
}

bool histogram_parse(const char *text, struct histogram *histogram)
{
    memset(histogram, 0, sizeof *histogram);
    if (strncmp(text, "ns", 2) != 0)
        return false;
    text += 2;
    if (!scan_integer(&text, ' ', &histogram->min_ns) || !scan_integer(&text, ' ', &histogram->max_ns) ||
        !starts_number(text, ' '))
        return false;
    char *rest;
    histogram->sum_ns = strtod(text, &rest);
    return isfinite(histogram->sum_ns) && histogram->min_ns <= histogram->max_ns && parse_buckets(rest, histogram);
}
