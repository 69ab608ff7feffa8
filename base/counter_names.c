#include "base/counter_names.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define COUNTER_TEXT(name, text) text,
const char *const counter_names[COUNTER_COUNT] = {COUNTERS(COUNTER_TEXT)};

const char *const counter_events[] = {
    "instructions",
    "cycles",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "syscalls",
    "cpu-migrations",
    "L1-dcache-load-misses",
    "LLC-load-misses",
    "dTLB-load-misses",
    "iTLB-load-misses",
    NULL,
};

static char in_metric(char letter)
{
    return (char)(letter == '-' ? '_' : tolower((unsigned char)letter));
}

const char *counter_metric(struct arena *arena, const char *role, const char *name)
{
    char *metric = arena_printf(arena, "%s_%s", role, name);
    for (char *at = metric + strlen(role); *at; at++)
        *at = in_metric(*at);
    return metric;
}

/* Whether the first LENGTH bytes of METRIC are ROLE's NAME. */
static bool is_named(const char *metric, size_t length, const char *role, const char *name)
{
    if (length < strlen(name) + 2)
        return false;
    size_t role_length = length - strlen(name) - 1;
    for (size_t i = 0; name[i]; i++)
        if (metric[role_length + 1 + i] != in_metric(name[i]))
            return false;
    return metric[role_length] == '_' && (!role || (strlen(role) == role_length && text_starts(metric, role)));
}

/* One name may end another, as cpu_pct does own_cpu_pct, and then comes before it. */
enum counter counter_of(const char *metric)
{
    for (size_t counter = COUNTER_COUNT; counter-- > 0;)
        if (is_named(metric, strlen(metric), NULL, counter_names[counter]))
            return (enum counter)counter;
    return COUNTER_COUNT;
}

enum counter_form counter_form_of(const char *metric, const char *role)
{
    bool each = text_ends(metric, COUNTER_PER_REQUEST);
    size_t length = strlen(metric) - (each ? strlen(COUNTER_PER_REQUEST) : 0);
    enum counter_form count = each ? COUNTER_EACH : COUNTER_TOTAL, share = each ? COUNTER_NONE : COUNTER_SHARE;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (is_named(metric, length, role, counter_names[counter]))
            return counter_is_share(counter) ? share : count;
    for (const char *const *event = counter_events; *event; event++)
        if (is_named(metric, length, role, *event))
            return count;
    return COUNTER_NONE;
}
