#include "experiments/trial/counters/events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpus.h"
#include "base/embedded.h"
#include "base/word_list.h"

extern const struct embedded_file trial_files[];

struct events {
    const struct node *names;
    struct counting {
        struct process *perf; /* or NULL */
        enum host_shell shell;
        const char *file; /* quoted */
        char **lines;     /* of events_sum */
    } * roles;
};

static const char *event_of(const char *name)
{
    return text_equal(name, "syscalls") ? "raw_syscalls:sys_enter" : name;
}

static bool ask(const struct window *window, size_t index, const struct counting *counting, const char *script,
                char ***lines, struct error *err)
{
    struct host_call call = {window->roles[index].deployment->host, counting->shell, script, .what = "perf stat"};
    char *answer;
    if (!host_ask(call, window->recorder->arena, NULL, &answer, err))
        return false;
    *lines = text_split(window->recorder->arena, answer, "\n", NULL);
    return true;
}

/* *USABLE is a list for perf's -e. */
static bool find_usable(const struct window *window, const struct events *events, size_t index, const char **usable,
                        struct error *err)
{
    struct arena *arena = window->recorder->arena;
    const char *script = "events_usable";
    for (size_t i = 0; i < events->names->count; i++)
        script = arena_printf(arena, "%s %s", script, event_of(events->names->items[i]->text));
    char **lines;
    if (!ask(window, index, &events->roles[index], script, &lines, err))
        return false;
    struct word_list lacking = {0};
    size_t count = 0;
    for (size_t i = 0; i < events->names->count; i++)
        if (text_equal(lines[count], event_of(events->names->items[i]->text)))
            count++;
        else
            words_add(arena, &lacking, "%s", events->names->items[i]->text);
    if (lacking.count)
        listener_note(window->recorder->listener,
                      "'%s' cannot count %s. That takes perf, root or sudo, and for a hardware event a CPU whose "
                      "counters the hypervisor passes on.",
                      window->roles[index].deployment->host->name, words_join(arena, lacking, SIZE_MAX));
    *usable = text_join(arena, (const char *const *)lines, count, ",");
    return true;
}

static bool start_role(const struct window *window, struct events *events, size_t index, long root, struct error *err)
{
    const struct window_role *role = &window->roles[index];
    struct counting *counting = &events->roles[index];
    struct arena *arena = window->recorder->arena;
    struct host *host = role->deployment->host;
    bool as_root = host_become_root(host, err);
    if (!as_root && err->kind != ERROR_FAILED && err->kind != ERROR_INPUT)
        return false;
    if (!root && (role->subject.shared || !as_root))
        return true;
    host_load(host, embedded_text(trial_files, "experiments/trial/counters/events.sh"));
    counting->shell = as_root ? HOST_ROOT : HOST_USER;
    counting->file =
        shell_quote(arena, journal_scratch(role->deployment->journal, arena, arena_printf(arena, "events-%zu", index)));
    const char *usable;
    char **lines;
    if (!find_usable(window, events, index, &usable, err) ||
        !ask(window, index, counting, arena_printf(arena, "rm -f %s.start; events_family %ld", counting->file, root),
             &lines, err))
        return false;
    const char *scope = root ? arena_printf(arena, "-p %s", shell_quote(arena, *lines ? *lines : ""))
                             : arena_printf(arena, "-a -C %s", cpus_format(arena, &role->subject.cpus));
    struct process_spec spec = {
        .command = arena_printf(arena,
                                "env LC_ALL=C perf stat -x , -I 100 -o %s -e %s %s -- "
                                "sh -c 'cat /proc/uptime >\"$0.start\"; exec sleep 2000000' %s",
                                counting->file, usable, scope, counting->file),
        .words = true,
        .as_root = as_root,
    };
    return !*usable ||
           (process_start(role->deployment->journal, &spec, arena, &counting->perf, err) &&
            ask(window, index, counting, arena_printf(arena, "events_await %s", counting->file), &lines, err));
}

bool events_begin(const struct window *window, const struct node *names, const long *roots, struct events **events,
                  struct error *err)
{
    struct arena *arena = window->recorder->arena;
    *events = ARENA_NEW(arena, struct events, 1);
    **events = (struct events){names, ARENA_NEW(arena, struct counting, window->role_count)};
    for (size_t i = 0; i < window->role_count; i++)
        if (!start_role(window, *events, i, roots[i], err))
            return false;
    return true;
}

/* Records the event's series, and gives its total, or NAN. */
static double record_series(const struct window *window, size_t index, char **lines, const char *name)
{
    struct arena *arena = window->recorder->arena;
    const struct window_role *role = &window->roles[index];
    size_t step_s = store_series_step(window->length_s), count = store_series_points(window->length_s);
    double *values = ARENA_NEW(arena, double, count), total = NAN;
    const char *start = arena_printf(arena, "%s ", event_of(name));
    for (; lines && *lines; lines++) {
        char *rest = *lines + strcspn(*lines, " ");
        size_t point = strtoul(rest, &rest, 10);
        double part = strtod(rest, NULL);
        if (!text_starts(*lines, start) || point >= count || !isfinite(part))
            continue;
        total = isnan(total) ? part : total + part;
        values[point] = part / (point + 1 < count ? (double)step_s : window->length_s - (double)(point * step_s));
    }
    if (!isnan(total))
        recorder_add_series(window->recorder, (struct store_series){role->deployment->host->name,
                                                                    counter_metric(arena, window_role_name(role), name),
                                                                    step_s, values, count});
    return total;
}

static void record(const struct events *events, const struct window *window)
{
    for (size_t n = 0; n < events->names->count; n++) {
        const char *name = events->names->items[n]->text;
        double total = 0;
        for (size_t i = 0; i < window->role_count; i++) {
            total += record_series(window, i, events->roles[i].lines, name);
            if (window->roles[i].deployment->role->client && i + 1 < window->role_count)
                continue;
            if (!isnan(total))
                window_record_count(window, window_role_name(&window->roles[i]), name, total);
            total = 0;
        }
    }
}

static bool sum_window(const struct window *window, size_t index, struct counting *counting, struct error *err)
{
    const struct samples *samples = &window->roles[index].samples;
    return !counting->perf || !samples->count ||
           ask(window, index, counting,
               arena_printf(window->recorder->arena, "events_sum %s %.2f %.2f %zu %zu", counting->file,
                            samples->items[0].at_s, samples->items[samples->count - 1].at_s,
                            store_series_step(window->length_s), store_series_points(window->length_s)),
               &counting->lines, err);
}

bool events_end(struct events *events, const struct window *window, bool measured, struct error *err)
{
    struct error later;
    bool ok = true;
    for (size_t i = 0; events && i < window->role_count; i++) {
        ok = ok && (!measured || sum_window(window, i, &events->roles[i], err));
        ok = error_merge(ok, err, process_stop(events->roles[i].perf, NULL, NULL, &later), &later);
    }
    if (ok && events && measured)
        record(events, window);
    return ok;
}
