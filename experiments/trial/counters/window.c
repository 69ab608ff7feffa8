#include "experiments/trial/counters/window.h"

#include <math.h>

#include "experiments/analysis/bottleneck.h"

static const double SATURATED_PCT = 90;
static const double MUCH_STOLEN_PCT = 5;
/* What other processes may take of CPUs that have time to spare, and of those that have none. */
static const double NEIGHBOUR_PCT = 25, NEIGHBOUR_OF_SATURATED_PCT = 10, NEIGHBOUR_LEAST_S = 0.2;

const char *window_role_name(const struct window_role *role)
{
    return role->deployment->role->client ? "client" : role->deployment->role->name;
}

static bool share_cpus(const struct window_role *a, const struct window_role *b)
{
    cpu_set_t both;
    CPU_AND(&both, &a->subject.cpus, &b->subject.cpus);
    return CPU_COUNT(&both) > 0 && (a->deployment->host->traits.confined ||
                                    journal_same_machine(a->deployment->journal, b->deployment->journal));
}

/* VALUES go with the roles. The time in interrupts is left out, since most of it is the trial's own packets. */
static void find_others(const struct window *window, struct counter_values *values)
{
    for (size_t i = 0; i < window->role_count; i++) {
        double ours_pct = 0, *of = values[i].of;
        for (size_t other = 0; other < window->role_count; other++)
            if (share_cpus(&window->roles[i], &window->roles[other]))
                ours_pct += 100 * values[other].own_cpu_s / values[other].span_s / values[i].cpus;
        double others_pct = values[i].tasks_pct - ours_pct;
        of[COUNTER_OTHER_CPU] = others_pct < 0 ? 0 : others_pct;
        of[COUNTER_OWN_CPU] = 100 * values[i].own_cpu_s / values[i].span_s / values[i].cpus;
    }
}

static struct counter_values unknown_values(void)
{
    struct counter_values values = {.own_cpu_s = NAN};
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        values.of[counter] = NAN;
    return values;
}

/* ---- Each second ---- */

/* The point of a series in which the time between SAMPLE and the next one mostly lies. */
static size_t point_of(const struct samples *samples, const struct sample *sample, size_t step_s, size_t count)
{
    double middle_s = (sample[0].at_s + sample[1].at_s) / 2 - samples->items->at_s;
    return (size_t)fmin(floor(middle_s / (double)step_s), (double)count - 1);
}

static struct counter_values values_at(const struct window_role *role, size_t point, size_t step_s, size_t count)
{
    const struct samples *samples = &role->samples;
    const struct sample *first = samples->items, *end = first + (samples->count ? samples->count - 1 : 0);
    while (first < end && point_of(samples, first, step_s, count) < point)
        first++;
    const struct sample *last = first;
    while (last < end && point_of(samples, last, step_s, count) == point)
        last++;
    struct counter_values values = last > first ? samples_change(first, last, &role->subject) : unknown_values();
    if (!role->deployment->role->client && isnan(role->cpu_s))
        values.own_cpu_s = NAN;
    return values;
}

static void record_series(const struct window *window)
{
    struct arena *arena = window->recorder->arena;
    size_t step_s = store_series_step(window->length_s), roles = window->role_count;
    size_t count = store_series_points(window->length_s);
    struct counter_values *points = ARENA_NEW(arena, struct counter_values, count * roles);
    for (size_t point = 0; point < count; point++) {
        for (size_t i = 0; i < roles; i++)
            points[point * roles + i] = values_at(&window->roles[i], point, step_s, count);
        find_others(window, &points[point * roles]);
    }
    for (size_t i = 0; i < roles; i++) {
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
            if (counter == COUNTER_USER_TIME || counter == COUNTER_KERNEL_TIME) /* the shares say the same */
                continue;
            double *values = ARENA_NEW(arena, double, count);
            for (size_t point = 0; point < count; point++) {
                const struct counter_values *at = &points[point * roles + i];
                values[point] = at->of[counter] / (counter_is_share(counter) ? 1 : at->span_s);
            }
            const struct window_role *role = &window->roles[i];
            const char *metric = counter_metric(arena, window_role_name(role), counter_names[counter]);
            recorder_add_series(window->recorder,
                                (struct store_series){role->deployment->host->name, metric, step_s, values, count});
        }
    }
}

/* ---- The whole window ---- */

static struct counter_values *whole_values(const struct window *window)
{
    struct counter_values *all = ARENA_NEW(window->recorder->arena, struct counter_values, window->role_count);
    for (size_t i = 0; i < window->role_count; i++) {
        const struct window_role *role = &window->roles[i];
        const struct sample *first = role->samples.items;
        all[i] = first ? samples_change(first, first + role->samples.count - 1, &role->subject) : unknown_values();
        if (!role->deployment->role->client && !isnan(all[i].own_cpu_s))
            all[i].own_cpu_s = role->cpu_s;
    }
    find_others(window, all);
    double stretch = (window->length_s + window->idle_s) / window->length_s;
    for (size_t i = 0; i < window->role_count; i++) {
        for (enum counter counter = 0; counter_is_share(counter); counter++) {
            double *share = &all[i].of[counter];
            *share *= counter == COUNTER_STEAL ? 1 : stretch;
            if (*share > 100 && counter != COUNTER_RUN_QUEUE)
                *share = 100;
        }
    }
    return all;
}

void window_record_count(const struct window *window, const char *role, const char *name, double count)
{
    struct recorder *recorder = window->recorder;
    const char *metric = counter_metric(recorder->arena, role, name);
    recorder_add_secondary(recorder, metric, count);
    if (window->requests > 0)
        recorder_add_secondary(recorder, arena_printf(recorder->arena, "%s" COUNTER_PER_REQUEST, metric),
                               count / window->requests);
}

static void record_metrics(const struct window *window, const char *role, const struct counter_values *values)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const char *metric = counter_metric(window->recorder->arena, role, counter_names[counter]);
        double value = values->of[counter];
        if (!isfinite(value))
            continue;
        if (counter == COUNTER_CPU || counter == COUNTER_STEAL)
            recorder_add_metric(window->recorder, metric, value);
        else if (counter_is_share(counter))
            recorder_add_secondary(window->recorder, metric, value);
        else
            window_record_count(window, role, counter_names[counter], value);
    }
}

/* The shares of the busiest, and the counts of all. */
static struct counter_values merge_clients(const struct counter_values *clients, size_t count)
{
    struct counter_values merged = *clients;
    for (const struct counter_values *next = clients + 1; next < clients + count; next++) {
        bool busier = next->of[COUNTER_CPU] > merged.of[COUNTER_CPU];
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            if (!counter_is_share(counter))
                merged.of[counter] += next->of[counter];
            else if (busier)
                merged.of[counter] = next->of[counter];
    }
    return merged;
}

/* ---- Doubts ---- */

static bool has_neighbour(const struct counter_values *values)
{
    double others_pct = values->of[COUNTER_OTHER_CPU];
    return others_pct / 100 * values->span_s * values->cpus >= NEIGHBOUR_LEAST_S &&
           others_pct >= (values->of[COUNTER_CPU] >= SATURATED_PCT ? NEIGHBOUR_OF_SATURATED_PCT : NEIGHBOUR_PCT);
}

static void flag_role(struct recorder *recorder, const struct deployment *deployment,
                      const struct counter_values *values)
{
    if (values->of[COUNTER_STEAL] >= MUCH_STOLEN_PCT)
        recorder_add_flag(recorder, "throttled",
                          arena_printf(recorder->arena, "the hypervisor took %.0f%% of the CPU time of '%s'",
                                       values->of[COUNTER_STEAL], deployment->host->name));
    if (has_neighbour(values))
        recorder_add_flag(recorder, "neighbour",
                          arena_printf(recorder->arena, "other processes took %.0f%% of the CPUs of %s on '%s'",
                                       values->of[COUNTER_OTHER_CPU], deployment->role->title, deployment->host->name));
}

/* Where the two share CPUs, their use says nothing of which one was the limit. */
static void flag_client(const struct window *window, const struct counter_values *values, size_t services,
                        const struct counter_values *client)
{
    bool bound =
        window->roles[services - 1].deployment->process && client->of[COUNTER_CPU] >= SATURATED_PCT &&
        bottleneck_mostly_own(client->of[COUNTER_OWN_CPU], client->of[COUNTER_SOFTIRQ], client->of[COUNTER_STEAL]);
    for (size_t i = 0; i < services; i++)
        bound &= values[i].of[COUNTER_CPU] < SATURATED_PCT && !share_cpus(&window->roles[i], &window->roles[services]);
    if (bound)
        recorder_add_flag(window->recorder, "client-bound",
                          arena_printf(window->recorder->arena,
                                       "the client's CPUs were %.0f%% busy and the server's %.0f%%",
                                       client->of[COUNTER_CPU], values[services - 1].of[COUNTER_CPU]));
}

void window_record(const struct window *window)
{
    const struct counter_values *values = whole_values(window);
    size_t services = 0;
    for (; !window->roles[services].deployment->role->client; services++)
        record_metrics(window, window_role_name(&window->roles[services]), &values[services]);
    struct counter_values client = merge_clients(values + services, window->role_count - services);
    record_metrics(window, "client", &client);
    recorder_add_secondary(window->recorder, METRIC_WINDOW, window->length_s);
    record_series(window);
    for (size_t i = 0; i < window->role_count; i++)
        flag_role(window->recorder, window->roles[i].deployment, &values[i]);
    flag_client(window, values, services, &client);
}
