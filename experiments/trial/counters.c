#include "experiments/trial/counters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/text.h"
#include "experiments/trial/recorder.h"
#include "experiments/validate/service_rows.h"

/* The kernel counts in hundredths of a second, so a shorter window would give a figure that is mostly rounding. */
static const double SHORTEST_WINDOW_S = 0.1;
static const double SATURATED = 0.9;
static const double MUCH_STOLEN = 0.05;

static const char *const metric_names[] = {"server_cpu_pct",   "server_steal_pct",          "client_cpu_pct",
                                           "client_steal_pct", "server_cpu_per_request_us", "server_peak_memory_bytes"};
enum {
    SERVER_CPU,
    SERVER_STEAL,
    CLIENT_CPU,
    CLIENT_STEAL,
    CPU_PER_REQUEST,
    PEAK_MEMORY
};

struct counters {
    size_t count;
    struct reading {
        double at_s;
        const char **outputs; /* for each host */
    } readings[2];
};

bool counters_give(const char *metric)
{
    for (size_t i = 0; i < COUNT_OF(metric_names); i++)
        if (text_equal(metric_names[i], metric))
            return true;
    return false;
}

bool counters_read(struct trial *trial, struct error *err)
{
    struct arena *arena = trial->arena;
    const struct testbed *testbed = &trial->station->testbed;
    if (!trial->counters)
        trial->counters = ARENA_NEW(arena, struct counters, 1);
    struct host_call *calls = ARENA_NEW(arena, struct host_call, testbed->host_count);
    struct reading reading = {clock_now_s(), ARENA_NEW(arena, const char *, testbed->host_count)};
    for (size_t i = 0; i < testbed->host_count; i++) {
        const char *usage = i == 0 && trial->server ? process_poll_script(trial->server, true) : "";
        calls[i] = (struct host_call){.host = testbed->hosts[i],
                                      .script = arena_printf(arena, "trial_counters\n%s", usage),
                                      .what = "reading the CPU counters"};
    }
    bool ok = host_run_all(calls, testbed->host_count, err);
    for (size_t i = 0; i < testbed->host_count; i++) {
        reading.outputs[i] = arena_text(arena, buffer_text(&calls[i].out));
        host_call_release(&calls[i]);
    }
    trial->counters->readings[trial->counters->count++ > 0] = reading;
    return ok;
}

struct cpu_times {
    double total, idle, stolen;
};

/* A line is "cpuN user nice system idle iowait irq softirq steal ..."; the rest is counted in user and nice. */
static struct cpu_times sum_times(char **lines, const cpu_set_t *cpus)
{
    struct cpu_times times = {0};
    for (; *lines; lines++) {
        if (!text_starts(*lines, "cpu") || (*lines)[3] == ' ')
            continue;
        char *rest;
        unsigned long cpu = strtoul(*lines + 3, &rest, 10);
        for (int column = 0; column < 8 && cpu < CPU_SETSIZE && CPU_ISSET(cpu, cpus); column++) {
            double ticks = strtod(rest, &rest);
            times.total += ticks;
            times.idle += column == 3 || column == 4 ? ticks : 0;
            times.stolen += column == 7 ? ticks : 0;
        }
    }
    return times;
}

static char **next_allowance(char **lines)
{
    while (*lines && !text_starts(*lines, "allowance "))
        lines++;
    return lines;
}

/* Both readings list the same counters in the same order, as "allowance NAME COUNT". */
static const char *allowances_exceeded(char **before, char **after, struct arena *arena)
{
    if (!*next_allowance(after))
        return NULL;
    struct buffer text = {0};
    for (; *(before = next_allowance(before)) && *(after = next_allowance(after)); before++, after++) {
        const char *name = *after + strlen("allowance "), *count = strrchr(*after, ' ');
        double rise = strtod(count, NULL) - strtod(strrchr(*before, ' '), NULL);
        if (rise > 0)
            buffer_printf(&text, "%s%.*s +%.0f", text.length ? ", " : "", (int)(count - name), name, rise);
    }
    return buffer_finish(&text, arena);
}

struct counter_change counters_compare(const char *before, const char *after, const cpu_set_t *cpus,
                                       struct arena *arena)
{
    char **old_lines = text_split(arena, before, "\n", NULL), **new_lines = text_split(arena, after, "\n", NULL);
    struct cpu_times old = sum_times(old_lines, cpus), new = sum_times(new_lines, cpus);
    struct counter_change change = {.ticks = new.total - old.total,
                                    .throttled = allowances_exceeded(old_lines, new_lines, arena)};
    if (change.ticks > 0) {
        change.stolen = (new.stolen - old.stolen) / change.ticks;
        change.busy = fmax(0, 1 - (new.idle - old.idle) / change.ticks - change.stolen);
    }
    return change;
}

static cpu_set_t cpus_of(const struct trial *trial, size_t post)
{
    cpu_set_t cpus;
    const struct node *section = node_get(trial->settings, post == 0 ? "server" : "load");
    cpus_parse(node_text(section, "cpus", trial->posts[post].post->host->cpus), &cpus);
    return cpus;
}

static struct counter_change change_of(struct trial *trial, size_t post)
{
    size_t host = trial->station->testbed.host_count > 1 ? post : 0;
    const struct reading *readings = trial->counters->readings;
    cpu_set_t cpus = cpus_of(trial, post);
    return counters_compare(readings[0].outputs[host], readings[1].outputs[host], &cpus, trial->arena);
}

static void flag_throttling(struct trial *trial, const char *host, const struct counter_change *change, bool timed)
{
    if (change->throttled)
        trial_add_evidence(trial, (struct store_evidence){host, "window", "ena.allowances_exceeded", NULL,
                                                          *change->throttled ? change->throttled : "none", "observed"});
    if (change->throttled && *change->throttled)
        trial_add_flag(trial, "throttled",
                       arena_printf(trial->arena, "the cloud held back packets of '%s': %s", host, change->throttled));
    else if (timed && change->stolen >= MUCH_STOLEN)
        trial_add_flag(trial, "throttled",
                       arena_printf(trial->arena, "the hypervisor took %.0f%% of the CPU time of '%s'",
                                    100 * change->stolen, host));
}

static void record_server_process(struct trial *trial, bool timed)
{
    struct process_status before = {0}, after = {0};
    process_poll_parse(trial->counters->readings[0].outputs[0], &before);
    process_poll_parse(trial->counters->readings[1].outputs[0], &after);
    if (timed && trial->load.requests > 0 && after.cpu_s > before.cpu_s)
        trial_add_metric(trial, metric_names[CPU_PER_REQUEST],
                         1e6 * (after.cpu_s - before.cpu_s) / trial->load.requests);
    if (after.peak_bytes > 0)
        trial_add_metric(trial, metric_names[PEAK_MEMORY], after.peak_bytes);
}

/* Where the two share CPUs, their use says nothing of which one was the limit. */
static bool cpus_are_apart(const struct trial *trial)
{
    cpu_set_t server = cpus_of(trial, 0), client = cpus_of(trial, 1), both;
    CPU_AND(&both, &server, &client);
    return CPU_COUNT(&both) == 0 || !(trial->station->one_machine || trial->station->testbed.server->traits.confined);
}

void counters_record(struct trial *trial)
{
    if (!trial->counters || trial->counters->count < 2)
        return;
    bool timed = trial->counters->readings[1].at_s - trial->counters->readings[0].at_s >= SHORTEST_WINDOW_S;
    struct counter_change server = change_of(trial, 0), client = {0};
    flag_throttling(trial, trial->posts[0].post->host->name, &server, timed);
    for (size_t i = 1; i < trial->station->post_count; i++) {
        struct counter_change change = change_of(trial, i);
        if (trial->posts[i].post->host != trial->posts[0].post->host)
            flag_throttling(trial, trial->posts[i].post->host->name, &change, timed);
        if (i == 1 || change.busy > client.busy)
            client = change;
    }
    if (server_wanted(trial->settings))
        record_server_process(trial, timed);
    if (!timed || server.ticks <= 0 || client.ticks <= 0)
        return;
    trial_add_metric(trial, metric_names[SERVER_CPU], 100 * server.busy);
    trial_add_metric(trial, metric_names[SERVER_STEAL], 100 * server.stolen);
    trial_add_metric(trial, metric_names[CLIENT_CPU], 100 * client.busy);
    trial_add_metric(trial, metric_names[CLIENT_STEAL], 100 * client.stolen);
    if (server_wanted(trial->settings) && cpus_are_apart(trial) && client.busy >= SATURATED && server.busy < SATURATED)
        trial_add_flag(trial, "client-bound",
                       arena_printf(trial->arena, "the client's CPUs were %.0f%% busy and the server's %.0f%%",
                                    100 * client.busy, 100 * server.busy));
}
