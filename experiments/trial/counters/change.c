/* From samples to a role's counters. */
#include <math.h>

#include "experiments/trial/counters/sample.h"

static const struct sample_role not_started = {.throttled_s = NAN};

/* A counter that fell was reset, or lost an interface or a process. */
static double rise(double before, double after)
{
    return after >= before ? after - before : NAN;
}

static const struct sample_role *role_in(const struct sample *sample, const struct subject *subject)
{
    for (size_t i = 0; i < sample->role_count; i++)
        if (sample->roles[i].index == subject->index)
            return &sample->roles[i];
    return NULL;
}

static double ticks_of(const double *columns)
{
    double ticks = 0;
    for (size_t i = 0; i <= CPU_STEAL; i++)
        ticks += columns[i];
    return ticks;
}

static double busy_pct(const double *columns)
{
    double ticks = ticks_of(columns);
    return ticks > 0 ? 100 * fmax(0, 1 - (columns[CPU_IDLE] + columns[CPU_IOWAIT] + columns[CPU_STEAL]) / ticks) : NAN;
}

static void compare_cpus(const struct sample *a, const struct sample *b, const struct subject *subject,
                         struct counter_values *values)
{
    double sums[CPU_COLUMNS] = {0}, *of = values->of;
    const struct sample_cpu *old = a->cpus, *old_end = a->cpus + a->cpu_count;
    for (const struct sample_cpu *cpu = b->cpus; cpu < b->cpus + b->cpu_count; cpu++) {
        while (old < old_end && old->number < cpu->number)
            old++;
        if (old == old_end || old->number != cpu->number || !CPU_ISSET(cpu->number, &subject->cpus))
            continue;
        double own[CPU_COLUMNS];
        for (size_t i = 0; i < CPU_COLUMNS; i++)
            sums[i] += own[i] = cpu->columns[i] - old->columns[i];
        of[COUNTER_BUSIEST_CPU] = fmax(of[COUNTER_BUSIEST_CPU], busy_pct(own));
        values->cpus++;
    }
    double tick_pct = ticks_of(sums) > 0 ? 100 / ticks_of(sums) : NAN;
    of[COUNTER_CPU] = busy_pct(sums);
    of[COUNTER_STEAL] = tick_pct * sums[CPU_STEAL];
    of[COUNTER_USER] = tick_pct * (sums[CPU_USER] + sums[CPU_NICE]);
    of[COUNTER_SYSTEM] = tick_pct * sums[CPU_SYSTEM];
    of[COUNTER_SOFTIRQ] = tick_pct * (sums[CPU_IRQ] + sums[CPU_SOFTIRQ]);
    of[COUNTER_IOWAIT] = tick_pct * fmax(0, sums[CPU_IOWAIT]); /* proc(5): it may fall */
    values->tasks_pct = of[COUNTER_USER] + of[COUNTER_SYSTEM];
    double percent_us = 1e4 * values->span_s * values->cpus;
    of[COUNTER_USER_TIME] = round(percent_us * of[COUNTER_USER]);
    of[COUNTER_KERNEL_TIME] = round(percent_us * (of[COUNTER_SYSTEM] + of[COUNTER_SOFTIRQ]));
    if (subject->shared)
        of[COUNTER_INTERRUPTS] = values->cpus > 0 ? rise(0, sums[CPU_INTERRUPTS]) : NAN;
}

/* Threads take their counts with them when they end, so those that live must account for the role's CPU time. */
static void compare_threads(const struct sample_role *a, const struct sample_role *b, const struct subject *subject,
                            struct counter_values *values)
{
    static const double ROUNDING_S = 0.04;
    struct sample_thread sum = {0};
    double busiest_s = 0;
    size_t old = 0;
    for (const struct sample_thread *thread = b->threads; thread < b->threads + b->thread_count; thread++) {
        while (old < a->thread_count && a->threads[old].id < thread->id)
            old++;
        struct sample_thread before =
            old < a->thread_count && a->threads[old].id == thread->id ? a->threads[old] : (struct sample_thread){0};
        sum.running_s += thread->running_s - before.running_s;
        sum.queued_s += thread->queued_s - before.queued_s;
        sum.switches += thread->switches - before.switches;
        busiest_s = fmax(busiest_s, thread->running_s - before.running_s);
    }
    if (!(a->thread_count || a == &not_started) || !b->thread_count ||
        !(sum.running_s >= 0.9 * values->own_cpu_s - ROUNDING_S))
        return;
    values->of[COUNTER_BUSIEST_THREAD] = fmin(100, 100 * busiest_s / values->span_s);
    values->of[COUNTER_RUN_QUEUE] = 100 * rise(0, sum.queued_s) / values->span_s / fmax(1, values->cpus);
    if (subject->shared)
        values->of[COUNTER_CONTEXT_SWITCHES] = rise(0, sum.switches);
}

static void compare_processes(const struct sample_role *a, const struct sample_role *b, const struct subject *subject,
                              struct counter_values *values)
{
    values->own_cpu_s = rise(a->cpu_s, b->cpu_s);
    values->of[COUNTER_THROTTLED] = 100 * rise(a->throttled_s, b->throttled_s) / values->span_s / fmax(1, values->cpus);
    if (subject->shared) {
        values->of[COUNTER_PAGE_FAULTS] = rise(a->faults, b->faults);
        values->of[COUNTER_MAJOR_FAULTS] = rise(a->major_faults, b->major_faults);
    }
    compare_threads(a, b, subject, values);
}

static struct counter_values compare(const struct sample *a, const struct sample *b, const struct subject *subject)
{
    struct counter_values values = {.span_s = b->at_s - a->at_s, .own_cpu_s = NAN};
    double *of = values.of;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        of[counter] =
            rise(a->totals[counter], b->totals[counter]) / (counter_is_share(counter) ? 1e4 * values.span_s : 1);
    for (size_t i = 0; a->disk_count == b->disk_count && i < b->disk_count; i++)
        of[COUNTER_DISK_BUSY] =
            fmax(of[COUNTER_DISK_BUSY], 100 * rise(a->disks_busy_s[i], b->disks_busy_s[i]) / values.span_s);
    if (subject->shared)
        of[COUNTER_CONTEXT_SWITCHES] = of[COUNTER_PAGE_FAULTS] = of[COUNTER_MAJOR_FAULTS] = NAN;
    if (subject->own_network)
        of[COUNTER_RETRANSMITS] = of[COUNTER_LISTEN_OVERFLOWS] = of[COUNTER_DROPS] = NAN;
    compare_cpus(a, b, subject, &values);
    const struct sample_role *before = role_in(a, subject), *after = role_in(b, subject);
    if ((before || subject->transient) && after)
        compare_processes(before ? before : &not_started, after, subject, &values);
    return values;
}

/* The busiest CPU may be another in each second, and threads come and go, so these are taken step by step. A step in
 * which threads ended is taken to be like the others, if those are most of the time. */
static void take_stepwise(const struct sample *first, const struct sample *last, const struct subject *subject,
                          struct counter_values *values)
{
    static const enum counter stepwise[] = {COUNTER_BUSIEST_CPU, COUNTER_BUSIEST_THREAD, COUNTER_RUN_QUEUE,
                                            COUNTER_CONTEXT_SWITCHES};
    double sums[COUNT_OF(stepwise)] = {0}, known_s[COUNT_OF(stepwise)] = {0};
    for (const struct sample *each = first; each < last; each++) {
        struct counter_values step = compare(each, each + 1, subject);
        for (size_t i = 0; i < COUNT_OF(stepwise); i++) {
            if (isnan(step.of[stepwise[i]]))
                continue;
            sums[i] += step.of[stepwise[i]] * (counter_is_share(stepwise[i]) ? step.span_s : 1);
            known_s[i] += step.span_s;
        }
    }
    for (size_t i = 0; i < COUNT_OF(stepwise); i++)
        values->of[stepwise[i]] = known_s[i] < values->span_s / 2 ? NAN
                                  : counter_is_share(stepwise[i]) ? sums[i] / known_s[i]
                                                                  : round(sums[i] * values->span_s / known_s[i]);
}

/* Processes take their counts with them too. The time after their last sample is taken to be like that before it. */
static void take_while_alive(const struct sample *first, const struct sample *last, const struct subject *subject,
                             struct counter_values *values)
{
    while (last > first && !role_in(last, subject))
        last--;
    struct counter_values alive = compare(first, last, subject);
    double stretch = values->span_s / alive.span_s;
    if (last == first || stretch > 2)
        return;
    values->own_cpu_s = stretch * alive.own_cpu_s;
    values->tasks_pct = alive.tasks_pct;
    values->of[COUNTER_THROTTLED] = alive.of[COUNTER_THROTTLED];
    for (enum counter faults = COUNTER_PAGE_FAULTS; subject->shared && faults <= COUNTER_MAJOR_FAULTS; faults++)
        values->of[faults] = round(stretch * alive.of[faults]);
}

struct counter_values samples_change(const struct sample *first, const struct sample *last,
                                     const struct subject *subject)
{
    struct counter_values values = compare(first, last, subject);
    if (subject->transient && !role_in(last, subject))
        take_while_alive(first, last, subject, &values);
    if (last - first > 1)
        take_stepwise(first, last, subject, &values);
    return values;
}
