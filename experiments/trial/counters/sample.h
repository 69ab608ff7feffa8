/* A sample is what counters.sh read on one host at one moment. Between two of them, a role has a value of each counter.
 */
#ifndef EXPERIMENTS_TRIAL_COUNTERS_SAMPLE_H
#define EXPERIMENTS_TRIAL_COUNTERS_SAMPLE_H

#include <sched.h>

#include "base/counter_names.h"

enum cpu_column {
    CPU_USER,
    CPU_NICE,
    CPU_SYSTEM,
    CPU_IDLE,
    CPU_IOWAIT,
    CPU_IRQ,
    CPU_SOFTIRQ,
    CPU_STEAL,
    CPU_INTERRUPTS, /* no time, but a count */
    CPU_COLUMNS
};

struct sample_cpu {
    size_t number;
    double columns[CPU_COLUMNS];
};

struct sample_thread {
    long id;
    double running_s, queued_s, switches;
};

/* A role's processes, with the children that they have waited for. */
struct sample_role {
    size_t index; /* of its deployment */
    double cpu_s, faults, major_faults, throttled_s;
    struct sample_thread *threads; /* by id */
    size_t thread_count;
};

/* Every number has risen since some moment in the past, and is NAN if the host did not give it. */
struct sample {
    double at_s;                  /* since the host's boot */
    double totals[COUNTER_COUNT]; /* the machine's; a share is in microseconds */
    struct sample_cpu *cpus;
    double *disks_busy_s;
    struct sample_role *roles;
    size_t cpu_count, disk_count, role_count;
};

struct samples {
    struct sample *items;
    size_t count;
};

/* The samples in OPENING and CLOSING, which are a host's outputs at the window's edges, in the order of time. Other
 * lines are passed over. There are none unless each edge has one. */
struct samples samples_parse(struct arena *arena, const char *opening, const char *closing);

/* Whose counters are wanted. */
struct subject {
    size_t index; /* of its deployment */
    cpu_set_t cpus;
    bool shared;      /* its machine runs other roles, so what can be is counted for its own processes and CPUs */
    bool transient;   /* its processes may begin after the first sample, and end before the last */
    bool own_network; /* it is in a network namespace whose protocols the samples do not see */
};

/* Shares in percent, and counts; NAN for what is unknown. */
struct counter_values {
    double of[COUNTER_COUNT];
    double span_s;
    double cpus;      /* how many of the subject's the host has */
    double own_cpu_s; /* of its processes */
    double tasks_pct; /* of its CPUs, by all processes, in the part of the time that own_cpu_s was taken from */
};

/* From the sample FIRST to the later one LAST, of one array. COUNTER_OWN_CPU and COUNTER_OTHER_CPU are left unknown. */
struct counter_values samples_change(const struct sample *first, const struct sample *last,
                                     const struct subject *subject);

/* Such as "pps_allowance_exceeded +12", from two outputs of counters_allowances; NULL if the host has no such counters.
 */
const char *samples_allowances_exceeded(struct arena *arena, const char *before, const char *after);

#endif
