#include "server/load/meter.h"

#include <stdio.h>
#include <string.h>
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

/* NULL without a mix. */
static struct tally_entry *entry_of(const struct meter *meter, struct outcome outcome)
{
    return outcome.entry < meter->tally.entry_count ? &meter->tally.entries[outcome.entry] : NULL;
}

static void record_age(struct meter *meter, struct outcome outcome)
{
    uint64_t age_ns = meter->now_ns - MIN(outcome.due_ns, meter->now_ns);
    histogram_add(&meter->tally.latency, age_ns, outcome.count);
    if (entry_of(meter, outcome))
        histogram_add(&entry_of(meter, outcome)->latency, age_ns, outcome.count);
}

void meter_right(struct meter *meter, struct outcome outcome)
{
    struct tally *tally = &meter->tally;
    struct tally_entry *entry = entry_of(meter, outcome);
    if (meter->phase < PHASE_WINDOW)
        return;
    record_age(meter, outcome);
    if (meter->phase == PHASE_WINDOW) {
        tally->requests += outcome.count;
        tally->by_second[meter->second].requests += outcome.count;
    } else {
        tally->late += outcome.count;
        tally->last_late_ns = meter->now_ns - meter->start_ns;
    }
    if (entry)
        *(meter->phase == PHASE_WINDOW ? &entry->requests : &entry->late) += outcome.count;
}

void meter_error(struct meter *meter, enum load_error kind, int detail, struct outcome outcome)
{
    struct tally *tally = &meter->tally;
    struct tally_entry *entry = entry_of(meter, outcome);
    if (meter->phase < PHASE_WINDOW) {
        tally_add_error(&meter->before, kind, detail, outcome.count);
        return;
    }
    bool first = !tally->first_error[0];
    tally_add_error(tally, kind, detail, outcome.count);
    /* Those after the window count in its last second. */
    tally->by_second[MIN(meter->second, tally->seconds - 1)].errors += outcome.count;
    /* Leaving timeouts out would make a server look better the longer it stalls. */
    if (kind == LOAD_ERROR_TIMEOUT)
        record_age(meter, outcome);
    if (entry)
        entry->errors += outcome.count;
    size_t length = first && entry ? strlen(tally->first_error) : 0;
    if (length)
        snprintf(tally->first_error + length, sizeof tally->first_error - length, " for '%s'", entry->name);
}

void meter_handshake(struct meter *meter, uint64_t dialled_ns, uint64_t connected_ns, bool resumed)
{
    if (meter->phase != PHASE_WINDOW)
        return;
    histogram_add(&meter->tally.connect, connected_ns - dialled_ns, 1);
    histogram_add(&meter->tally.handshake, meter->now_ns - dialled_ns, 1);
    meter->tally.resumed += resumed;
}
