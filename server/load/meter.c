#include "server/load/meter.h"

#include <stdio.h>
#include <sys/param.h>

void meter_announce(const char *line)
{
    if (!line)
        return;
    puts(line);
    fflush(stdout);
}

void meter_begin(struct meter *meter, uint64_t start_ns, uint64_t end_ns)
{
    meter->phase = PHASE_WARMUP;
    meter->start_ns = meter->next_edge_ns = start_ns;
    meter->end_ns = end_ns;
    meter_tick(meter);
}

static void open_window(struct meter *meter)
{
    meter->phase = PHASE_WINDOW;
    meter_announce(meter->start_line);
    meter->start_cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    meter->start_seen_ns = meter->now_ns;
}

static void move_to_second(struct meter *meter, size_t second)
{
    if (second > meter->second)
        percentiles_add(meter->percentiles, meter->second, second, &meter->tally.latency, &meter->shared);
    meter->second = second;
}

static void close_window(struct meter *meter)
{
    struct tally *tally = &meter->tally;
    meter->phase = PHASE_DRAINING;
    meter->next_edge_ns = NEVER_NS;
    tally->cpu_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID) - meter->start_cpu_ns;
    tally->busiest_share = MIN(1, (double)tally->cpu_ns / (double)MAX(1, system_now_ns() - meter->start_seen_ns));
    tally->duration_ns = meter->end_ns - meter->start_ns;
    tally_reach_second(tally, (size_t)((tally->duration_ns + meter->step_ns - 1) / meter->step_ns));
    meter_announce(meter->end_line);
    move_to_second(meter, tally->seconds);
}

void meter_cross_edges(struct meter *meter)
{
    if (meter->phase == PHASE_WARMUP)
        open_window(meter);
    if (meter->phase != PHASE_WINDOW)
        return;
    if (meter->now_ns >= meter->end_ns) {
        close_window(meter);
        return;
    }
    move_to_second(meter, (size_t)((meter->now_ns - meter->start_ns) / meter->step_ns));
    tally_reach_second(&meter->tally, meter->second + 1);
    meter->next_edge_ns = MIN(meter->end_ns, meter->start_ns + (meter->second + 1) * meter->step_ns);
}

void meter_end(struct meter *meter)
{
    if (meter->phase != PHASE_WINDOW)
        return;
    meter->end_ns = meter->now_ns + 1; /* the end itself is outside the window */
    close_window(meter);
}

static void record_age(struct meter *meter, uint64_t due_ns, uint64_t count)
{
    histogram_add(&meter->tally.latency, meter->now_ns - MIN(due_ns, meter->now_ns), count);
}

void meter_right(struct meter *meter, uint64_t due_ns, uint64_t count)
{
    struct tally *tally = &meter->tally;
    if (meter->phase < PHASE_WINDOW)
        return;
    record_age(meter, due_ns, count);
    if (meter->phase == PHASE_WINDOW) {
        tally->requests += count;
        tally->by_second[meter->second].requests += count;
    } else {
        tally->late += count;
        tally->last_late_ns = meter->now_ns - meter->start_ns;
    }
}

void meter_mishap(struct meter *meter, enum mishap mishap, int detail, uint64_t due_ns, uint64_t count)
{
    bool measured = meter->phase >= PHASE_WINDOW;
    tally_mishap(measured ? &meter->tally : &meter->before, mishap, detail, count);
    if (measured) /* those after the window count in its last second */
        meter->tally.by_second[MIN(meter->second, meter->tally.seconds - 1)].errors += count;
    /* Leaving timeouts out would make a server look better the longer it stalls. */
    if (measured && mishap == MISHAP_TIMEOUT)
        record_age(meter, due_ns, count);
}
