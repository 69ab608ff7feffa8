#include "experiments/trial/counters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/embedded.h"
#include "base/text.h"
#include "remote/host/usage.h"

extern const struct embedded_file trial_files[];

/* The kernel counts in hundredths of a second, so a shorter window would give a figure that is mostly rounding. */
static const double SHORTEST_WINDOW_S = 0.1;
static const double SATURATED = 0.9;
static const double MUCH_STOLEN = 0.05;

/* With a deployment's index, the line before what is read of its process, since a host may have several. */
static const char PROCESS_HEADING[] = "counters-of-";

static const char BETWEEN_READINGS[] = "counters-again";

/* A metric's name is a service's or "client", then one of these. The last two are only for a service. */
static const char *const endings[] = {"_cpu_pct", "_steal_pct", "_cpu_per_request_us", "_peak_memory_bytes"};
enum ending {
    CPU,
    STEAL,
    CPU_PER_REQUEST,
    PEAK_MEMORY
};

/* One script for each host. */
struct host_scripts {
    struct host_call *calls, **call_of; /* the latter for each deployment */
    size_t count;
};

struct counters {
    struct observer observer;
    const struct deployments *deployments;
    struct recorder *recorder;
    struct counter_reading {
        double at_s;
        const char **outputs; /* for each deployment; NULL until it is read */
    } opened, closed;
    struct host_scripts timers; /* which read at the scheduled edges, if there is a schedule */
    bool timed_close;
    double idle_s; /* how much of the time between the readings lay outside the window */
};

const char *counters_leave_to_load(const char *metric, const struct roles *roles)
{
    for (size_t i = 0; i <= roles->service_count; i++) {
        const struct role *role = &roles->items[i];
        for (size_t ending = 0; text_starts(metric, role->name) && ending <= (role->client ? STEAL : PEAK_MEMORY);
             ending++)
            if (text_equal(metric + strlen(role->name), endings[ending]))
                return NULL;
    }
    return metric;
}

/* The index of the first deployment on the same host. */
static size_t first_on_host(const struct deployments *all, size_t index)
{
    size_t first = 0;
    while (all->items[first].host != all->items[index].host)
        first++;
    return first;
}

static struct host_scripts reading_scripts(const struct counters *self, enum host_shell shell)
{
    const struct deployments *all = self->deployments;
    struct arena *arena = self->recorder->arena;
    struct host_scripts scripts = {ARENA_NEW(arena, struct host_call, all->count),
                                   .call_of = ARENA_NEW(arena, struct host_call *, all->count)};
    for (size_t i = 0; i < all->count; i++) {
        const struct deployment *each = &all->items[i];
        size_t first = first_on_host(all, i);
        if (first == i) {
            host_load(each->host, embedded_text(trial_files, "experiments/trial/counters.sh"));
            scripts.calls[scripts.count] =
                (struct host_call){each->host, shell, "counters_read", .what = "reading the CPU counters"};
        }
        struct host_call *call = first == i ? &scripts.calls[scripts.count++] : scripts.call_of[first];
        scripts.call_of[i] = call;
        if (each->process)
            call->script = arena_printf(arena, "%s\necho %s%zu\n%s", call->script, PROCESS_HEADING, i,
                                        process_usage_script(each->process));
    }
    return scripts;
}

static void release_scripts(const struct host_scripts *scripts)
{
    for (size_t i = 0; i < scripts->count; i++)
        host_call_release(&scripts->calls[i]);
}

static const char **outputs_of(const struct counters *self, const struct host_scripts *scripts)
{
    const char **outputs = ARENA_NEW(self->recorder->arena, const char *, self->deployments->count);
    for (size_t i = 0; i < self->deployments->count; i++)
        outputs[i] = arena_text(self->recorder->arena, buffer_text(&scripts->call_of[i]->out));
    release_scripts(scripts);
    return outputs;
}

static bool read_now(struct counters *self, enum host_shell shell, struct counter_reading *reading, struct error *err)
{
    struct host_scripts scripts = reading_scripts(self, shell);
    reading->at_s = clock_now_s();
    bool ok = host_run_all(scripts.calls, scripts.count, err);
    reading->outputs = outputs_of(self, &scripts);
    return ok;
}

static bool begin(struct observer *observer, struct error *err)
{
    struct counters *self = (struct counters *)observer;
    const struct deployments *all = self->deployments;
    for (const struct deployment *each = all->items; each < all->items + all->service_count; each++) {
        const char *script = each->process ? process_clock_script(each->process) : NULL;
        if (script && !host_do(each->host, "preparing to count CPU time", script, err))
            return false;
    }
    /* Opening the timers' shells takes round trips, for which there will be no time. */
    return deployments_slow_link_s(all) == 0 || read_now(self, HOST_TIMED, &(struct counter_reading){0}, err);
}

static bool start_timers(struct observer *observer, struct load_schedule schedule, struct error *err)
{
    struct counters *self = (struct counters *)observer;
    struct arena *arena = self->recorder->arena;
    double link_s = deployments_slow_link_s(self->deployments), now_s = clock_now_s();
    self->timers = reading_scripts(self, HOST_TIMED);
    self->timed_close = schedule.closes_s > 0;
    self->opened.at_s = now_s + schedule.opens_s;
    self->closed.at_s = now_s + schedule.closes_s;
    for (struct host_call *call = self->timers.calls; call < self->timers.calls + self->timers.count; call++) {
        double early_s = fmax(0, link_s - host_round_trip_s(call->host)) / 2;
        const char *first = arena_printf(arena, "sleep %.3f\n%s", early_s + schedule.opens_s, call->script);
        call->script = !self->timed_close
                           ? first
                           : arena_printf(arena, "sleep %.3f &\n%s\necho %s\nwait $!\n%s", early_s + schedule.closes_s,
                                          first, BETWEEN_READINGS, call->script);
        call->timeout_s = schedule.opens_s + schedule.closes_s + HOST_TIMEOUT_S;
        if (!host_start(call, err))
            return false;
    }
    return true;
}

static bool collect_timers(struct counters *self, struct error *err)
{
    struct arena *arena = self->recorder->arena;
    if (!host_wait(self->timers.call_of, self->deployments->count, err))
        return false;
    self->opened.outputs = outputs_of(self, &self->timers);
    self->closed.outputs = ARENA_NEW(arena, const char *, self->deployments->count);
    for (size_t i = 0; i < self->deployments->count; i++) {
        const char *both = self->opened.outputs[i], *second = strstr(both, BETWEEN_READINGS);
        self->closed.outputs[i] = second ? second : "";
        self->opened.outputs[i] = second ? arena_copy(arena, both, (size_t)(second - both)) : both;
    }
    return true;
}

/* An edge with no timer is the start or the end of the load itself, and its reading lies a round trip outside. */
static bool read_hosts(struct observer *observer, bool opens, struct error *err)
{
    struct counters *self = (struct counters *)observer;
    if (self->timers.count && !opens && !collect_timers(self, err))
        return false;
    if (self->timers.count && (opens || self->timed_close))
        return true;
    self->idle_s += deployments_slow_link_s(self->deployments);
    return read_now(self, HOST_USER, opens ? &self->opened : &self->closed, err);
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

static cpu_set_t cpus_of(const struct deployment *deployment)
{
    cpu_set_t cpus;
    cpus_parse(node_text(deployment->role->program, "cpus", deployment->host->cpus), &cpus);
    return cpus;
}

static void add_metric(struct counters *self, const char *owner, enum ending ending, double value)
{
    recorder_add_metric(self->recorder, arena_printf(self->recorder->arena, "%s%s", owner, endings[ending]), value);
}

static void flag_throttling(struct recorder *recorder, const char *host, const struct counter_change *change,
                            bool timed)
{
    if (change->throttled)
        recorder_add_evidence(recorder,
                              (struct store_evidence){host, "window", "ena.allowances_exceeded", NULL,
                                                      *change->throttled ? change->throttled : "none", "observed"});
    if (change->throttled && *change->throttled)
        recorder_add_flag(
            recorder, "throttled",
            arena_printf(recorder->arena, "the cloud held back packets of '%s': %s", host, change->throttled));
    else if (timed && change->stolen >= MUCH_STOLEN)
        recorder_add_flag(recorder, "throttled",
                          arena_printf(recorder->arena, "the hypervisor took %.0f%% of the CPU time of '%s'",
                                       100 * change->stolen, host));
}

static const char *usage_in(const struct counter_reading *reading, size_t index, struct arena *arena)
{
    const char *start = strstr(reading->outputs[index], arena_printf(arena, "%s%zu\n", PROCESS_HEADING, index));
    char *own = arena_text(arena, start ? start + 1 : ""), *next = strstr(own, PROCESS_HEADING);
    if (next)
        *next = '\0';
    return own;
}

/* REQUESTS is 0 if the window was too short to share the CPU time among them. */
static void record_process(struct counters *self, size_t index, double requests)
{
    const struct role *role = self->deployments->items[index].role;
    struct arena *arena = self->recorder->arena;
    struct usage usage = usage_between(usage_in(&self->opened, index, arena), usage_in(&self->closed, index, arena));
    if (requests > 0 && usage.cpu_lost)
        listener_note(self->recorder->listener,
                      "Some trials have no %s%s: %s does not wait for its workers, so the kernel drops their CPU "
                      "time. Counting it takes perl on that host, and root or kernel.perf_event_paranoid at most 2.",
                      role->name, endings[CPU_PER_REQUEST], role->title);
    else if (requests > 0 && usage.cpu_s > 0)
        add_metric(self, role->name, CPU_PER_REQUEST, 1e6 * usage.cpu_s / requests);
    if (usage.peak_bytes > 0)
        add_metric(self, role->name, PEAK_MEMORY, usage.peak_bytes);
    if (usage.replaced)
        recorder_add_flag(
            self->recorder, "restarted",
            arena_printf(arena, "%s replaced %zu of its processes while it was measured", role->title, usage.replaced));
}

/* Where the two share CPUs, their use says nothing of which one was the limit. */
static bool share_cpus(const struct deployment *a, const struct deployment *b)
{
    cpu_set_t of_a = cpus_of(a), of_b = cpus_of(b);
    CPU_AND(&of_a, &of_a, &of_b);
    return CPU_COUNT(&of_a) > 0 && (journal_same_machine(a->journal, b->journal) || a->host->traits.confined);
}

/* CHANGES go with the deployments, and CLIENT is that of the busiest client. */
static void record_cpu_use(struct counters *self, const struct counter_change *changes,
                           const struct counter_change *client)
{
    const struct deployments *all = self->deployments;
    bool client_bound = all->server->process && client->busy >= SATURATED;
    for (size_t i = 0; i < all->service_count; i++) {
        add_metric(self, all->items[i].role->name, CPU, 100 * changes[i].busy);
        add_metric(self, all->items[i].role->name, STEAL, 100 * changes[i].stolen);
        client_bound &= changes[i].busy < SATURATED && !share_cpus(&all->items[i], all->clients);
    }
    add_metric(self, "client", CPU, 100 * client->busy);
    add_metric(self, "client", STEAL, 100 * client->stolen);
    if (client_bound)
        recorder_add_flag(self->recorder, "client-bound",
                          arena_printf(self->recorder->arena,
                                       "the client's CPUs were %.0f%% busy and the server's %.0f%%", 100 * client->busy,
                                       100 * changes[all->server - all->items].busy));
}

static bool record(struct observer *observer, const struct load_result *load, struct error *err)
{
    (void)err;
    struct counters *self = (struct counters *)observer;
    const struct deployments *all = self->deployments;
    release_scripts(&self->timers);
    if (!load || !self->closed.outputs)
        return true;
    double span_s = self->closed.at_s - self->opened.at_s, window_s = span_s - self->idle_s;
    bool timed = window_s >= SHORTEST_WINDOW_S - 1e-6, ticked = true;
    struct counter_change *changes = ARENA_NEW(self->recorder->arena, struct counter_change, all->count),
                          *client = &changes[all->service_count];
    for (size_t i = 0; i < all->count; i++) {
        const struct deployment *each = &all->items[i];
        cpu_set_t cpus = cpus_of(each);
        changes[i] = counters_compare(self->opened.outputs[i], self->closed.outputs[i], &cpus, self->recorder->arena);
        if (timed)
            changes[i].busy = fmin(1, changes[i].busy * span_s / window_s);
        ticked &= changes[i].ticks > 0;
        if (first_on_host(all, i) == i)
            flag_throttling(self->recorder, each->host->name, &changes[i], timed);
        if (each->process)
            record_process(self, i, timed ? load->requests : 0);
        if (each->role->client && changes[i].busy > client->busy)
            client = &changes[i];
    }
    if (timed && ticked)
        record_cpu_use(self, changes, client);
    return true;
}

struct observer *counters_observer(const struct deployments *deployments, struct recorder *recorder)
{
    struct counters *self = ARENA_NEW(recorder->arena, struct counters, 1);
    *self = (struct counters){{.begin = begin, .schedule = start_timers, .edge = read_hosts, .end = record},
                              deployments,
                              .recorder = recorder};
    return &self->observer;
}
