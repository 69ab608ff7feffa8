#include "experiments/trial/profile/profiler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/artefact.h"
#include "base/embedded.h"
#include "base/interrupt.h"
#include "base/profile_names.h"
#include "base/text.h"
#include "base/units.h"

extern const struct embedded_file trial_files[];

enum {
    FOLD_TIMEOUT_S = 600,
    MAX_STACK_BYTES = 64 << 20,
};

enum ability {
    ABLE_NOTHING,
    ABLE_USER,
    ABLE_KERNEL,
};

/* An edge of the window, by the host's own clock. */
struct mark {
    double time_s, ticks_per_s, user_ticks, system_ticks;
};

struct profiler {
    struct observer observer;
    const struct deployment *service;
    struct host *host;
    bool shared; /* another role runs on the same machine */
    struct recorder *recorder;
    struct arena *arena;
    enum host_shell shell;
    enum ability ability;
    bool whole_host;
    const char *ids;    /* the service's processes, parted by spaces */
    const char *folder; /* quoted; NULL until perf is in the journal */
    size_t entry;
    struct mark opened, closed;
};

static bool ask(const struct profiler *profiler, enum host_shell shell, const char *script, char **answer,
                struct error *err)
{
    struct host_call call = {.host = profiler->host, .shell = shell, .what = "profiling", .script = script};
    bool ok = host_ask(call, profiler->arena, NULL, answer, err);
    *answer = text_trim(*answer);
    return ok;
}

static bool find_ability(struct profiler *profiler, struct error *err)
{
    bool root = host_become_root(profiler->host, err);
    if (!root && err->kind != ERROR_FAILED && err->kind != ERROR_INPUT)
        return false;
    profiler->shell = root ? HOST_ROOT : HOST_USER;
    char *answer;
    if (!ask(profiler, profiler->shell, "profile_ability", &answer, err))
        return false;
    profiler->ability = text_equal(answer, "kernel") ? ABLE_KERNEL
                        : text_equal(answer, "user") ? ABLE_USER
                                                     : ABLE_NOTHING;
    if (profiler->ability == ABLE_NOTHING)
        listener_note(profiler->recorder->listener,
                      "Profiles from '%s' only part user time from kernel time, as perf cannot be used there (%s). For "
                      "stacks, install linux-perf or perf, and give the login sudo.",
                      profiler->host->name, answer);
    if (profiler->ability == ABLE_USER)
        listener_note(profiler->recorder->listener,
                      "Profiles from '%s' show the kernel as one block: kernel stacks need root, or "
                      "kernel.perf_event_paranoid at 1 or less.",
                      profiler->host->name);
    return true;
}

/* The kernel receives packets on whichever task is running, so only the whole host shows all of a request's cost. But
 * a host that is shared with another role or with this machine's other work would show those too. */
static bool choose_scope(struct profiler *profiler, struct error *err)
{
    const struct host_traits *traits = &profiler->host->traits;
    bool hidden = !profiler->service->process || profiler->service->role->container;
    bool possible =
        profiler->ability == ABLE_KERNEL && profiler->shell == HOST_ROOT && !traits->confined && !traits->unisolated;
    profiler->whole_host = possible && (hidden || !profiler->shared);
    profiler->ids = "";
    if (hidden)
        return possible || error_set(err,
                                     "there is no %s process to profile; a container, or `server: none`, needs "
                                     "perf and root on a host of its own",
                                     profiler->service->role->name);
    char *ids;
    const char *script = arena_printf(profiler->arena, "%s\necho $ids", process_ids_script(profiler->service->process));
    if (!ask(profiler, HOST_USER, script, &ids, err))
        return false;
    profiler->ids = ids;
    return (*ids && !ids[strspn(ids, "0123456789 ")]) ||
           error_set(err, "%s ended before it could be profiled", profiler->service->role->title);
}

static const char *perf_options(const struct profiler *profiler, struct arena *arena)
{
    if (profiler->whole_host)
        return arena_printf(arena, "-e cpu-clock -a -C %s", shell_quote(arena, profiler->host->cpus));
    size_t count;
    char **ids = text_split(arena, profiler->ids, " ", &count);
    return arena_printf(arena, "%s -p %s",
                        profiler->ability == ABLE_KERNEL ? "-e cpu-clock" : "--user-callchains -e cpu-clock:u",
                        text_join(arena, (const char *const *)ids, count, ","));
}

static bool start_perf(struct profiler *profiler, struct error *err)
{
    struct arena *arena = profiler->arena;
    const char *folder = shell_quote(arena, arena_printf(arena, "%s/profile", profiler->host->work));
    /* Holding the pipe while it is removed lets the workload go, whether or not it has opened it yet. */
    struct journal_entry entry = {
        .about = "perf",
        .command = arena_printf(arena, "if [ -p %s/hold ]; then rm -rf %s 3<>%s/hold; else rm -rf %s; fi", folder,
                                folder, folder, folder),
        .privileged = profiler->shell == HOST_ROOT,
        .lasting = true,
    };
    if (!journal_add(profiler->service->journal, &entry, &profiler->entry, err))
        return false;
    profiler->folder = folder;
    const char *script = arena_printf(arena, "profile_start %s %s", folder, perf_options(profiler, arena));
    struct host_call call = {
        .host = profiler->host, .shell = profiler->shell, .what = "starting perf", .script = script};
    return host_ask(call, NULL, NULL, NULL, err);
}

static bool begin(struct observer *observer, struct error *err)
{
    struct profiler *profiler = (struct profiler *)observer;
    host_load(profiler->host, embedded_text(trial_files, "experiments/trial/profile/profile.sh"));
    return find_ability(profiler, err) && choose_scope(profiler, err) &&
           (profiler->ability == ABLE_NOTHING || start_perf(profiler, err));
}

static bool take_mark(struct observer *observer, bool opens, struct error *err)
{
    struct profiler *profiler = (struct profiler *)observer;
    struct mark *mark = opens ? &profiler->opened : &profiler->closed;
    char *answer;
    if (!ask(profiler, profiler->shell, arena_printf(profiler->arena, "profile_mark %s", profiler->ids), &answer, err))
        return false;
    char **words = text_split(profiler->arena, answer, " ", NULL);
    double *fields[] = {&mark->time_s, &mark->ticks_per_s, &mark->user_ticks, &mark->system_ticks};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!words[i] || !units_parse_number(words[i], fields[i]))
            return error_set(err, "cannot read the time and the CPU use on '%s' from '%s'", profiler->host->name,
                             answer);
    return true;
}

/* Adds the stacks to STACKS. *SAMPLE_US stays as it is if there were no samples. */
static bool fold(const struct profiler *profiler, struct buffer *stacks, double *sample_us, struct error *err)
{
    const char *program =
        shell_quote(profiler->arena, embedded_text(trial_files, "experiments/trial/profile/fold.awk"));
    struct host_call call = {
        .host = profiler->host,
        .shell = profiler->shell,
        .script = arena_printf(profiler->arena, "profile_finish %s %.6f %.6f %s", profiler->folder,
                               profiler->opened.time_s, profiler->closed.time_s, program),
        .what = "reading perf's samples",
        .timeout_s = FOLD_TIMEOUT_S,
        .cap = MAX_STACK_BYTES,
    };
    bool ok = host_run(&call, err) && host_succeeded(&call, err);
    char *rest;
    double sample_ns = strtod(buffer_text(&call.out), &rest), lost = strtod(rest, &rest);
    if (ok && (lost > 0 || call.truncated))
        ok = error_set(err, "perf %s on '%s', so the profile would be wrong; try a shorter load.duration",
                       lost > 0 ? "lost samples" : "gave too many stacks", profiler->host->name);
    if (ok && sample_ns > 0) {
        *sample_us = sample_ns / 1e3;
        buffer_add_text(stacks, rest + strspn(rest, "\n"));
    }
    host_call_release(&call);
    return ok;
}

/* What perf could not see, from the kernel's own accounts. */
static void add_block(const struct profiler *profiler, struct buffer *stacks, const char *frame, double ticks,
                      double sample_us)
{
    double count = round(ticks / profiler->closed.ticks_per_s * 1e6 / sample_us);
    if (count > 0)
        buffer_printf(stacks, "%s %.0f\n", frame, count);
}

static bool record_profile(const struct profiler *profiler, double requests, struct error *err)
{
    const struct mark *opened = &profiler->opened, *closed = &profiler->closed;
    struct buffer stacks = {0};
    double sample_us = 1e6 / closed->ticks_per_s;
    bool ok = profiler->ability == ABLE_NOTHING || fold(profiler, &stacks, &sample_us, err);
    if (profiler->ability == ABLE_NOTHING)
        add_block(profiler, &stacks, "[user code]", closed->user_ticks - opened->user_ticks, sample_us);
    if (profiler->ability != ABLE_KERNEL)
        add_block(profiler, &stacks, "[kernel]_[k]", closed->system_ticks - opened->system_ticks, sample_us);
    if (ok && stacks.length == 0)
        ok = error_set(err, "%s used too little CPU time to be sampled; raise load.duration or the load",
                       profiler->service->role->title);
    if (ok) {
        recorder_add_artefact(profiler->recorder, ARTEFACT_STACKS, stacks.data, stacks.length);
        recorder_add_metric(profiler->recorder, PROFILE_SAMPLE_US, sample_us);
        if (requests > 0)
            recorder_add_metric(profiler->recorder, PROFILE_REQUESTS, requests);
        const struct role *role = profiler->service->role;
        if (role_is_named_service(role))
            recorder_add_flag(profiler->recorder, arena_printf(profiler->arena, PROFILE_SERVICE "%s", role->name),
                              arena_printf(profiler->arena, "%s was sampled", role->title));
        if (profiler->whole_host)
            recorder_add_flag(profiler->recorder, PROFILE_WHOLE_HOST,
                              arena_printf(profiler->arena, "every CPU of the %s's host was sampled", role->name));
        if (profiler->ability == ABLE_USER)
            recorder_add_flag(profiler->recorder, PROFILE_USER_ONLY, "kernel stacks were not permitted");
        if (profiler->ability == ABLE_NOTHING)
            recorder_add_flag(profiler->recorder, PROFILE_NO_STACKS, "perf could not be used");
    }
    buffer_release(&stacks);
    return ok;
}

static bool end(struct observer *observer, const struct load_result *load, struct error *err)
{
    struct profiler *profiler = (struct profiler *)observer;
    bool ok = !load || profiler->closed.ticks_per_s == 0 || record_profile(profiler, load->requests, err);
    if (!profiler->folder)
        return ok;
    struct error later;
    interrupt_hold(true);
    bool undone = journal_undo(profiler->service->journal, profiler->entry, ok ? err : &later);
    interrupt_hold(false);
    return ok && undone;
}

struct observer *profiler_observer(const struct deployment *service, const struct deployments *deployments,
                                   struct recorder *recorder)
{
    struct profiler *profiler = ARENA_NEW(recorder->arena, struct profiler, 1);
    *profiler = (struct profiler){{.begin = begin, .edge = take_mark, .end = end},
                                  service,
                                  service->host,
                                  .recorder = recorder,
                                  .arena = recorder->arena};
    profiler->shared = deployments_share_machine(deployments, service);
    return &profiler->observer;
}
