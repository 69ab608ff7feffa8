/* What a trial counts on its hosts. A metric's name is a role's, '_', and a counter's; docs/why.md defines each. */
#ifndef BASE_COUNTER_NAMES_H
#define BASE_COUNTER_NAMES_H

#include <stdbool.h>

#include "base/arena.h"

/* Those that end in _pct are shares of the window. The others are counts, which are also given for each request. */
#define COUNTERS(X)                           \
    X(CPU, "cpu_pct")                         \
    X(STEAL, "steal_pct")                     \
    X(USER, "user_pct")                       \
    X(SYSTEM, "system_pct")                   \
    X(SOFTIRQ, "softirq_pct")                 \
    X(IOWAIT, "iowait_pct")                   \
    X(BUSIEST_CPU, "busiest_cpu_pct")         \
    X(BUSIEST_THREAD, "busiest_thread_pct")   \
    X(OWN_CPU, "own_cpu_pct")                 \
    X(OTHER_CPU, "other_cpu_pct")             \
    X(RUN_QUEUE, "run_queue_pct")             \
    X(THROTTLED, "throttled_pct")             \
    X(CPU_PRESSURE, "cpu_pressure_pct")       \
    X(MEMORY_PRESSURE, "memory_pressure_pct") \
    X(IO_PRESSURE, "io_pressure_pct")         \
    X(DISK_BUSY, "disk_busy_pct")             \
    X(CONTEXT_SWITCHES, "context_switches")   \
    X(USER_TIME, "user_us")                   \
    X(KERNEL_TIME, "kernel_us")               \
    X(INTERRUPTS, "interrupts")               \
    X(PAGE_FAULTS, "page_faults")             \
    X(MAJOR_FAULTS, "major_faults")           \
    X(PACKETS_IN, "packets_in")               \
    X(PACKETS_OUT, "packets_out")             \
    X(BYTES_IN, "bytes_in")                   \
    X(BYTES_OUT, "bytes_out")                 \
    X(RETRANSMITS, "retransmits")             \
    X(DROPS, "drops")                         \
    X(LISTEN_OVERFLOWS, "listen_overflows")   \
    X(DISK_READ_BYTES, "disk_read_bytes")     \
    X(DISK_WRITE_BYTES, "disk_write_bytes")   \
    X(DISK_OPERATIONS, "disk_operations")     \
    X(DISK_WAIT, "disk_wait_ms")

#define COUNTER_ENUMERATOR(name, text) COUNTER_##name,
enum counter {
    COUNTERS(COUNTER_ENUMERATOR) COUNTER_COUNT
};

#define COUNTER_PER_REQUEST "_per_request"
/* Metrics that say how a trial was measured. */
#define METRIC_WINDOW "window_s"
#define METRIC_WARMUP "warmup_s"
#define METRIC_OFFERED "offered_rps"
#define METRIC_ENOUGH "enough_rps" /* with random arrivals, the least that counts as the rate offered */

extern const char *const counter_names[COUNTER_COUNT];
/* The values of the matrix's `counters`, which perf counts; ends with NULL. */
extern const char *const counter_events[];

static inline bool counter_is_share(enum counter counter)
{
    return counter < COUNTER_CONTEXT_SWITCHES;
}

/* "server_retransmits"; for the NAME "cache-misses", "server_cache_misses". */
const char *counter_metric(struct arena *arena, const char *role, const char *name);

/* The counter that METRIC is some role's value of, or COUNTER_COUNT. */
enum counter counter_of(const char *metric);

enum counter_form {
    COUNTER_NONE,
    COUNTER_SHARE,
    COUNTER_TOTAL,
    COUNTER_EACH, /* for each request */
};
/* What METRIC is if it belongs to ROLE or, with a NULL ROLE, to any. */
enum counter_form counter_form_of(const char *metric, const char *role);

#endif
