#include "experiments/load/reading.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

static double add(double a, double b)
{
    return a + b;
}

/* A mean or a percentile has no row: those merge only through their histograms. */
static const struct merge_rule {
    const char *name; /* whole, or after '.' or '_' */
    double (*merge)(double a, double b);
} merge_rules[] = {
    {"rps", add},        {"requests", add},   {"errors", add},           {"total", add},   {"resent", add},
    {"reconnects", add}, {"handshakes", add}, {"handshakes_per_s", add}, {"min_us", fmin}, {"max_us", fmax},
};

static const struct merge_rule *merge_rule_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(merge_rules); i++) {
        if (!text_ends(name, merge_rules[i].name))
            continue;
        size_t start = strlen(name) - strlen(merge_rules[i].name);
        if (start == 0 || name[start - 1] == '.' || name[start - 1] == '_')
            return &merge_rules[i];
    }
    return NULL;
}

bool reading_name_merges(const char *name)
{
    return merge_rule_of(name) != NULL;
}

static struct store_metric *find(const struct reading *reading, const char *name)
{
    for (size_t i = 0; i < reading->metric_count; i++)
        if (text_equal(reading->metrics[i].name, name))
            return &reading->metrics[i];
    return NULL;
}

const double *reading_get(const struct reading *reading, const char *name)
{
    const struct store_metric *metric = find(reading, name);
    return metric ? &metric->value : NULL;
}

void reading_set(struct arena *arena, struct reading *reading, const char *name, double value)
{
    struct store_metric *metric = find(reading, name);
    if (!metric)
        metric = ARENA_PUSH(arena, reading->metrics, reading->metric_count);
    *metric = (struct store_metric){.name = name, .value = value};
}

void reading_set_latency(struct arena *arena, struct reading *reading, const char *name, const char *text)
{
    double seconds;
    if (units_parse_duration(text, &seconds) && isfinite(seconds * 1e9))
        reading_set(arena, reading, name, round(seconds * 1e9) / 1e3);
    else
        reading->unreadable = name;
}

struct reading *reading_part(struct arena *arena, struct reading *reading, const char *prefix)
{
    for (size_t i = 0; i < reading->part_count; i++)
        if (text_equal(reading->parts[i].prefix, prefix))
            return reading->parts[i].reading;
    struct reading *part = ARENA_NEW(arena, struct reading, 1);
    *ARENA_PUSH(arena, reading->parts, reading->part_count) = (struct reading_part){prefix, part};
    return part;
}

static void add_kinds(struct arena *arena, struct reading *reading, const char *separator, const char *kinds)
{
    const char *known = reading->error_kinds;
    reading->error_kinds = known ? arena_printf(arena, "%s%s%s", known, separator, kinds) : kinds;
}

void reading_add_errors(struct arena *arena, struct reading *reading, const char *kind, double count)
{
    if (count <= 0)
        return;
    reading->errors += count;
    add_kinds(arena, reading, ", ", arena_printf(arena, "%.0f %s", count, kind));
}

static void merge_metrics(struct arena *arena, struct reading *total, const struct reading *part, const char *host)
{
    for (size_t i = 0; i < part->metric_count; i++) {
        const struct store_metric *metric = &part->metrics[i];
        const struct merge_rule *rule = merge_rule_of(metric->name);
        const double *known = reading_get(total, metric->name);
        if (!rule)
            reading_set(arena, total, arena_printf(arena, "%s.%s", host, metric->name), metric->value);
        else
            reading_set(arena, total, metric->name, known ? rule->merge(*known, metric->value) : metric->value);
    }
}

void reading_merge(struct arena *arena, struct reading *total, const struct reading *part, const char *host)
{
    total->counted |= part->counted;
    total->requests += part->requests;
    total->errors += part->errors;
    total->timeouts += part->timeouts;
    total->rps += part->rps;
    total->window_requests += part->window_requests;
    if (part->error_kinds)
        add_kinds(arena, total, "; ", arena_printf(arena, "%s on '%s'", part->error_kinds, host));
    if (part->histogram) {
        if (!total->histogram)
            total->histogram = ARENA_NEW(arena, struct histogram, 1);
        histogram_merge(total->histogram, part->histogram);
    }
    merge_metrics(arena, total, part, host);
    for (size_t i = 0; i < part->part_count; i++)
        reading_merge(arena, reading_part(arena, total, part->parts[i].prefix), part->parts[i].reading, host);
}

static void add_own_metrics(struct arena *arena, struct reading *reading)
{
    if (reading->counted) {
        reading_set(arena, reading, "rps", reading->rps);
        reading_set(arena, reading, "requests", reading->requests);
        reading_set(arena, reading, "errors", reading->errors);
    }
    if (!reading->histogram || reading->histogram->count == 0)
        return;
    reading_set(arena, reading, "mean_us", histogram_mean_ns(reading->histogram) / 1e3);
    for (const struct histogram_metric *row = histogram_metrics; row->name; row++)
        reading_set(arena, reading, row->name, (double)histogram_percentile_ns(reading->histogram, row->percent) / 1e3);
}

void reading_finish(struct arena *arena, struct reading *reading)
{
    add_own_metrics(arena, reading);
    for (size_t p = 0; p < reading->part_count; p++) {
        const struct reading_part *part = &reading->parts[p];
        add_own_metrics(arena, part->reading);
        for (size_t i = 0; i < part->reading->metric_count; i++)
            reading_set(arena, reading, arena_printf(arena, "%s%s", part->prefix, part->reading->metrics[i].name),
                        part->reading->metrics[i].value);
    }
}
