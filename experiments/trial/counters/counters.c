#include "experiments/trial/counters/counters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/embedded.h"
#include "base/text.h"
#include "experiments/trial/counters/events.h"
#include "remote/host/usage.h"

extern const struct embedded_file trial_files[];

/* The kernel counts in hundredths of a second, so a shorter window would give a figure that is mostly rounding. */
static const double SHORTEST_WINDOW_S = 0.1;

enum {
    THREADS_PER_CPU = 100, /* reading more of them each second would cost over 1% of the CPUs' time */
    MAX_SAMPLE_BYTES = 256 << 20,
};

/* With a deployment's index, the line before what is read of its process, since a host may have several. */
static const char PROCESS_HEADING[] = "counters-of-";
static const char SAMPLES_HEADING[] = "counters-of-host";
static const char BETWEEN_READINGS[] = "counters-again";

/* After a service's name. */
static const char CPU_PER_REQUEST[] = "_cpu_per_request_us", PEAK_MEMORY[] = "_peak_memory_bytes";

static const struct schema event_row = {.type = SCHEMA_CHOICE, .choices = counter_events};
const struct schema counters_row = {"counters", SCHEMA_LIST, "Events that perf counts for each role, where it can.",
                                    .each = &event_row};

/* One script for each host. */
struct host_scripts {
    struct host_call *calls, **call_of; /* the latter for each deployment */
    size_t count;
};

struct counters {
    struct observer observer;
    const struct node *settings;
    const struct deployments *deployments;
    struct window window;
    bool samples;   /* false if the window is known to be too short for them */
    long *roots;    /* for each deployment: the process from which all of its own descend, or 0 */
    bool following; /* the hosts are taking samples */
    struct events *events;
    struct counter_reading {
        double at_s;
        const char **outputs; /* for each deployment; NULL until it is read */
    } opened, closed;
    struct host_scripts timers; /* which read at the scheduled edges, if there is a schedule */
    bool timed_close;
};

const char *counters_leave_to_load(const char *metric, const struct roles *roles)
{
    for (const struct role *role = roles->items; role <= roles->items + roles->service_count; role++) {
        const char *ending = !role->client && text_starts(metric, role->name) ? metric + strlen(role->name) : "";
        if (counter_form_of(metric, role->name) || text_equal(ending, CPU_PER_REQUEST) ||
            text_equal(ending, PEAK_MEMORY))
            return NULL;
    }
    return metric;
}

/* ---- Reading the hosts ---- */

/* The index of the first deployment on the same host. */
static size_t first_on_host(const struct deployments *all, size_t index)
{
    size_t first = 0;
    while (all->items[first].host != all->items[index].host)
        first++;
    return first;
}

static const char *samples_file(const struct counters *self, size_t index)
{
    struct arena *arena = self->window.recorder->arena;
    const char *name = arena_printf(arena, "samples-%zu", index);
    return shell_quote(arena, journal_scratch(self->deployments->items[index].journal, arena, name));
}

static const char *sample_arguments(const struct counters *self, size_t index)
{
    const struct deployments *all = self->deployments;
    const struct host *host = all->items[index].host;
    struct buffer words = {0};
    buffer_printf(&words, "%d %zu", self->window.roles[index].subject.shared, THREADS_PER_CPU * host->cpu_count);
    for (size_t i = index; i < all->count; i++)
        if (all->items[i].host == host && self->roots[i])
            buffer_printf(&words, " %zu:%s%ld", i, all->items[i].role->client ? "in:" : "", self->roots[i]);
    return buffer_finish(&words, self->window.recorder->arena);
}

/* For the host whose first deployment has that INDEX. */
static const char *edge_script(const struct counters *self, size_t index, bool opens)
{
    const struct deployments *all = self->deployments;
    struct buffer script = {0};
    for (size_t i = index; i < all->count; i++)
        if (all->items[i].host == all->items[index].host && all->items[i].process)
            buffer_printf(&script, "echo %s%zu\n%s\n", PROCESS_HEADING, i, process_usage_script(all->items[i].process));
    buffer_printf(&script, "echo %s\n", SAMPLES_HEADING);
    if (self->samples) {
        const char *arguments = sample_arguments(self, index), *file = samples_file(self, index);
        buffer_printf(&script, "counters_runs=%s\ncounters_sample %s\n",
                      shell_quote(self->window.recorder->arena,
                                  journal_scratch(all->items[index].journal, self->window.recorder->arena, "of-")),
                      arguments);
        if (opens)
            buffer_printf(&script, "counters_follow %s %s\n", file, arguments);
        else
            buffer_printf(&script, "counters_collect %s\n", file);
    }
    buffer_add_text(&script, "counters_allowances");
    return buffer_finish(&script, self->window.recorder->arena);
}

static struct host_scripts edge_scripts(const struct counters *self, enum host_shell shell, bool opens)
{
    const struct deployments *all = self->deployments;
    struct arena *arena = self->window.recorder->arena;
    struct host_scripts scripts = {ARENA_NEW(arena, struct host_call, all->count),
                                   .call_of = ARENA_NEW(arena, struct host_call *, all->count)};
    for (size_t i = 0; i < all->count; i++) {
        size_t first = first_on_host(all, i);
        scripts.call_of[i] = first == i ? &scripts.calls[scripts.count++] : scripts.call_of[first];
        if (first == i)
            *scripts.call_of[i] = (struct host_call){all->items[i].host, shell, edge_script(self, i, opens),
                                                     .what = "reading the counters", .cap = MAX_SAMPLE_BYTES};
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
    const char **outputs = ARENA_NEW(self->window.recorder->arena, const char *, self->deployments->count);
    for (size_t i = 0; i < self->deployments->count; i++)
        outputs[i] = arena_text(self->window.recorder->arena, buffer_text(&scripts->call_of[i]->out));
    release_scripts(scripts);
    return outputs;
}

/* A container's processes are its engine's children. A load has not begun, so the shell that will run it stands in. */
static const char *root_script(const struct deployment *deployment)
{
    if (deployment->role->client)
        return "echo $$";
    bool ours = deployment->process && !deployment->role->container;
    return ours ? process_root_script(deployment->process) : "echo 0";
}

/* One round trip for all: the services of a host share a script, which prints a line for each. */
static bool find_roots(struct counters *self, struct error *err)
{
    const struct deployments *all = self->deployments;
    struct arena *arena = self->window.recorder->arena;
    struct host_scripts scripts = {ARENA_NEW(arena, struct host_call, all->count),
                                   .call_of = ARENA_NEW(arena, struct host_call *, all->count)};
    size_t *lines = ARENA_NEW(arena, size_t, all->count), *line_of = ARENA_NEW(arena, size_t, all->count);
    for (size_t i = 0; i < all->count; i++) {
        const struct deployment *each = &all->items[i];
        size_t first = each->role->client ? i : first_on_host(all, i);
        struct host_call *call = first == i ? &scripts.calls[scripts.count++] : scripts.call_of[first];
        if (first == i)
            *call = (struct host_call){each->host, each->role->client ? HOST_SECOND : HOST_USER, "",
                                       .what = "finding a role's processes"};
        call->script = arena_printf(arena, "%s%s\n", call->script, root_script(each));
        scripts.call_of[i] = call;
        line_of[i] = lines[first]++;
    }
    bool ok = host_run_all(scripts.calls, scripts.count, err);
    const char **outputs = outputs_of(self, &scripts);
    for (size_t i = 0; i < all->count; i++) {
        size_t count;
        char **pids = text_split(arena, outputs[i], "\n", &count);
        self->roots[i] = line_of[i] < count ? strtol(pids[line_of[i]], NULL, 10) : 0;
    }
    return ok;
}

/* Opening the timers' shells takes round trips, for which there will be no time. */
static bool open_timers(const struct counters *self, struct error *err)
{
    struct host_scripts scripts = edge_scripts(self, HOST_TIMED, false);
    bool ok = host_run_all(scripts.calls, scripts.count, err);
    release_scripts(&scripts);
    return ok;
}

static bool begin(struct observer *observer, struct error *err)
{
    struct counters *self = (struct counters *)observer;
    const struct deployments *all = self->deployments;
    for (const struct deployment *each = all->items; each < all->items + all->count; each++) {
        const char *script = each->process ? process_clock_script(each->process) : NULL;
        if (script && !host_do(each->host, "preparing to count CPU time", script, err))
            return false;
        host_load(each->host, embedded_text(trial_files, "experiments/trial/counters/counters.sh"));
    }
    const struct node *events = self->samples ? node_get(self->settings, "counters") : NULL;
    return (!self->samples || find_roots(self, err)) &&
           (!node_count(events) || events_begin(&self->window, events, self->roots, &self->events, err)) &&
           (deployments_slow_link_s(all) == 0 || open_timers(self, err));
}

static bool start_timers(struct observer *observer, struct load_schedule schedule, struct error *err)
{
    struct counters *self = (struct counters *)observer;
    struct arena *arena = self->window.recorder->arena;
    double link_s = deployments_slow_link_s(self->deployments), now_s = clock_now_s();
    struct host_scripts closing = edge_scripts(self, HOST_TIMED, false);
    self->timers = edge_scripts(self, HOST_TIMED, true);
    self->timed_close = schedule.closes_s > 0;
    self->opened.at_s = now_s + schedule.opens_s;
    self->closed.at_s = now_s + schedule.closes_s;
    self->following = self->samples;
    for (size_t i = 0; i < self->timers.count; i++) {
        struct host_call *call = &self->timers.calls[i];
        double early_s = fmax(0, link_s - host_round_trip_s(call->host)) / 2;
        call->script = arena_printf(arena, "sleep %.3f\n%s", early_s + schedule.opens_s, call->script);
        if (self->timed_close)
            call->script =
                arena_printf(arena, "sleep %.3f &\ncounters_timer=$!\n%s\necho %s\nwait $counters_timer\n%s",
                             early_s + schedule.closes_s, call->script, BETWEEN_READINGS, closing.calls[i].script);
        call->timeout_s = schedule.opens_s + schedule.closes_s + HOST_TIMEOUT_S;
        if (!host_start(call, err))
            return false;
    }
    return true;
}

static bool collect_timers(struct counters *self, struct error *err)
{
    struct arena *arena = self->window.recorder->arena;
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

static bool read_now(struct counters *self, bool opens, struct error *err)
{
    struct counter_reading *reading = opens ? &self->opened : &self->closed;
    struct host_scripts scripts = edge_scripts(self, HOST_USER, opens);
    self->window.idle_s += deployments_slow_link_s(self->deployments);
    self->following |= opens && self->samples;
    reading->at_s = clock_now_s();
    bool ok = host_run_all(scripts.calls, scripts.count, err);
    reading->outputs = outputs_of(self, &scripts);
    return ok;
}

/* An edge with no timer is the start or the end of the load itself, and its reading lies a round trip outside. */
static bool read_hosts(struct observer *observer, bool opens, struct error *err)
{
    struct counters *self = (struct counters *)observer;
    if (self->timers.count && !opens && !collect_timers(self, err))
        return false;
    bool ok = (self->timers.count && (opens || self->timed_close)) || read_now(self, opens, err);
    self->following &= opens || !ok;
    return ok;
}

/* After a window that never closed. A host that cannot be told stops when its shell ends. */
static void stop_following(const struct counters *self)
{
    struct error ignored;
    for (size_t i = 0; i < self->deployments->count; i++)
        if (first_on_host(self->deployments, i) == i)
            host_do(self->deployments->items[i].host, "ending the samples",
                    arena_printf(self->window.recorder->arena, "counters_collect %s >/dev/null", samples_file(self, i)),
                    &ignored);
}

/* ---- Recording ---- */

static void flag_allowances(const struct counters *self, size_t index)
{
    struct recorder *recorder = self->window.recorder;
    const char *host = self->deployments->items[index].host->name;
    const char *exceeded =
        samples_allowances_exceeded(recorder->arena, self->opened.outputs[index], self->closed.outputs[index]);
    if (exceeded)
        recorder_add_evidence(recorder, (struct store_evidence){host, "window", "ena.allowances_exceeded", NULL,
                                                                *exceeded ? exceeded : "none", "observed"});
    if (exceeded && *exceeded)
        recorder_add_flag(recorder, "throttled",
                          arena_printf(recorder->arena, "the cloud held back packets of '%s': %s", host, exceeded));
}

static const char *usage_in(const struct counter_reading *reading, size_t index, struct arena *arena)
{
    const char *start = strstr(reading->outputs[index], arena_printf(arena, "%s%zu\n", PROCESS_HEADING, index));
    char *own = arena_text(arena, start ? start + 1 : ""), *next = strstr(own, PROCESS_HEADING);
    if (next)
        *next = '\0';
    return own;
}

static void record_process(struct counters *self, size_t index)
{
    const struct role *role = self->deployments->items[index].role;
    struct window *window = &self->window;
    struct recorder *recorder = window->recorder;
    struct arena *arena = recorder->arena;
    /* In each second, a host starts a sleep and an awk, and the hosts of a lab share their pids. */
    long our_forks = lround(2 * (window->length_s + 2) * (double)window->role_count);
    struct usage usage =
        usage_between(usage_in(&self->opened, index, arena), usage_in(&self->closed, index, arena), our_forks);
    window->roles[index].cpu_s = usage.cpu_lost ? NAN : usage.cpu_s;
    if (window->requests > 0 && usage.cpu_lost)
        listener_note(recorder->listener,
                      "Some trials have no %s%s: %s does not wait for its workers, so the kernel drops their CPU "
                      "time. Counting it takes perl on that host, and root or kernel.perf_event_paranoid at most 2.",
                      role->name, CPU_PER_REQUEST, role->title);
    else if (window->requests > 0 && usage.cpu_s > 0)
        recorder_add_metric(recorder, arena_printf(arena, "%s%s", role->name, CPU_PER_REQUEST),
                            1e6 * usage.cpu_s / window->requests);
    if (usage.peak_bytes > 0)
        recorder_add_metric(recorder, arena_printf(arena, "%s%s", role->name, PEAK_MEMORY), usage.peak_bytes);
    if (usage.replaced)
        recorder_add_flag(
            recorder, "restarted",
            arena_printf(arena, "%s replaced %zu of its processes while it was measured", role->title, usage.replaced));
}

/* Returns whether the window was long enough to have counters. */
static bool record(struct counters *self, const struct load_result *load)
{
    struct window *window = &self->window;
    window->length_s = self->closed.at_s - self->opened.at_s - window->idle_s;
    bool timed = self->samples && window->length_s >= SHORTEST_WINDOW_S - 1e-6;
    window->requests = timed ? load->requests : 0;
    for (size_t i = 0; i < window->role_count; i++) {
        size_t first = first_on_host(self->deployments, i);
        window->roles[i].samples =
            first < i ? window->roles[first].samples
                      : samples_parse(window->recorder->arena, self->opened.outputs[i], self->closed.outputs[i]);
        if (self->deployments->items[i].process)
            record_process(self, i);
    }
    if (timed)
        window_record(window);
    for (size_t i = 0; i < window->role_count; i++)
        if (first_on_host(self->deployments, i) == i)
            flag_allowances(self, i);
    return timed;
}

static bool end(struct observer *observer, const struct load_result *load, struct error *err)
{
    struct counters *self = (struct counters *)observer;
    release_scripts(&self->timers);
    if (self->following)
        stop_following(self);
    bool measured = load && self->closed.outputs && record(self, load);
    return events_end(self->events, &self->window, measured, err);
}

static struct window_role role_at(const struct deployments *all, size_t index)
{
    const struct deployment *deployment = &all->items[index];
    struct window_role role = {deployment, {.index = index, .transient = deployment->role->client > 0}, .cpu_s = NAN};
    cpus_parse(node_text(deployment->role->program, "cpus", deployment->host->cpus), &role.subject.cpus);
    role.subject.own_network = !text_equal(node_text(deployment->role->container, "network", "host"), "host");
    role.subject.shared = deployment->host->traits.confined || deployments_share_machine(all, deployment);
    return role;
}

struct observer *counters_observer(const struct node *settings, const struct deployments *deployments,
                                   struct recorder *recorder)
{
    struct counters *self = ARENA_NEW(recorder->arena, struct counters, 1);
    double planned_s = load_planned_window_s(settings);
    *self = (struct counters){
        {.begin = begin, .schedule = start_timers, .edge = read_hosts, .end = end},
        settings,
        deployments,
        {recorder, ARENA_NEW(recorder->arena, struct window_role, deployments->count),
         .role_count = deployments->count},
        .samples = planned_s < 0 || planned_s > SHORTEST_WINDOW_S / 2,
        .roots = ARENA_NEW(recorder->arena, long, deployments->count),
    };
    for (size_t i = 0; i < deployments->count; i++)
        self->window.roles[i] = role_at(deployments, i);
    return &self->observer;
}
