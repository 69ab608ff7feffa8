/* Runs a phase's commands on all clients at once: the gate at which they start, and the window's edges. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/builds/outcome.h"
#include "experiments/load/tool.h"
#include "server/contract/load.h"

#define GATE_PID_LINE "perfexp-gate "
#define GATE_LEFT_LINE "perfexp-gate-left"

struct watch {
    struct pass *pass;
    struct share *share;
    int64_t pid; /* to be signalled at the gate */
    bool ready, left, closed;
};

struct pass {
    struct job *job;
    const struct phase *phase;
    struct watch *watches;
    size_t arrived, closed;
    bool gated, opened;
    bool failed; /* in a callback, which cannot stop the run; `error` says why */
    struct error error;
};

static void announce(struct pass *pass, enum load_moment moment)
{
    const struct load_request *request = pass->job->request;
    if (pass->phase->measured && !pass->failed && request->on_moment)
        pass->failed = !request->on_moment(request->context, moment, &pass->error);
}

static void open_window(struct pass *pass)
{
    if (!pass->opened)
        announce(pass, LOAD_WINDOW_OPENS);
    pass->opened = true;
}

static void close_window(struct watch *watch)
{
    if (!watch->closed && ++watch->pass->closed == watch->pass->job->share_count)
        announce(watch->pass, LOAD_WINDOW_CLOSES);
    watch->closed = true;
}

/* Sends the signal to all who wait at the gate before waiting for any answer, so that they get it together. */
static void signal_gate(struct pass *pass, const char *signal)
{
    struct job *job = pass->job;
    struct host_call *calls = ARENA_NEW(job->arena, struct host_call, job->share_count);
    size_t count = 0;
    for (const struct watch *watch = pass->watches; watch < pass->watches + job->share_count; watch++)
        if (!watch->left && watch->pid > 1)
            calls[count++] =
                (struct host_call){.host = watch->share->host,
                                   .what = "starting the load",
                                   .script = arena_printf(job->arena, "kill -%s %" PRId64, signal, watch->pid)};
    struct error error;
    if (!host_run_all(calls, count, &error) && !pass->failed) {
        pass->failed = true;
        pass->error = error;
    }
    for (size_t i = 0; i < count; i++)
        host_call_release(&calls[i]);
}

static void open_gate(struct pass *pass)
{
    pass->gated = false;
    for (size_t i = 0; i < pass->job->share_count; i++)
        if (pass->watches[i].left) { /* the trial has failed already */
            signal_gate(pass, "TERM");
            return;
        }
    if (!pass->job->settings.tool->opens)
        open_window(pass);
    signal_gate(pass, "USR1");
}

/* The pid and the ready line come from two processes, in either order. */
static bool at_gate(const struct watch *watch)
{
    return watch->left || (watch->ready && watch->pid);
}

static void watch_gate(struct watch *watch, const char *line)
{
    bool was_there = at_gate(watch);
    if (text_starts(line, GATE_PID_LINE) && !units_parse_integer(line + strlen(GATE_PID_LINE), &watch->pid))
        watch->pid = 0;
    watch->ready |= text_equal(line, LOAD_READY_LINE);
    watch->left |= text_equal(line, GATE_LEFT_LINE);
    if (!was_there && at_gate(watch) && ++watch->pass->arrived == watch->pass->job->share_count)
        open_gate(watch->pass);
}

static void on_line(void *context, const char *line)
{
    struct watch *watch = context;
    const struct tool *tool = watch->pass->job->settings.tool;
    if (watch->pass->gated)
        watch_gate(watch, line);
    else if (text_equal(line, tool->opens))
        open_window(watch->pass);
    else if (text_equal(line, tool->closes))
        close_window(watch);
    else if (tool->on_line)
        tool->on_line(watch->pass->job, watch->share, line);
}

static const char *behind_gate(const struct job *job, const char *command)
{
    if (job->settings.tool->waits_at_gate)
        return arena_printf(
            job->arena, "%s &\necho \"" GATE_PID_LINE "$!\"\nwait $!\nstatus=$?\necho " GATE_LEFT_LINE "\nexit $status",
            command);
    /* The signal ends the sleep, and so the wait, however early it comes. */
    return arena_printf(
        job->arena, "sleep 86400 &\necho \"" GATE_PID_LINE "$!\"\necho " LOAD_READY_LINE "\nwait $! 2>/dev/null\n%s",
        command);
}

static struct process_run run_of(struct pass *pass, struct share *share)
{
    struct job *job = pass->job;
    struct watch *watch = &pass->watches[share->index];
    *watch = (struct watch){.pass = pass, .share = share};
    const char *command = buffer_finish(&share->command, job->arena);
    struct process_spec spec = {
        .command = pass->gated ? behind_gate(job, command) : command,
        .words = !pass->gated && !share->compound,
        .folder = share->client->trial_folder,
        .cpus = job->settings.cpus,
        .variables = share->variables,
        .variable_count = share->variable_count,
    };
    return (struct process_run){.journal = share->client->journal,
                                .spec = spec,
                                .timeout_s = fmax(job->deadline_at_s - clock_now_s(), 0.001),
                                .on_line = on_line,
                                .context = watch};
}

static void keep_output(struct job *job, const struct share *share)
{
    const char *folder = job->share_count > 1 ? arena_printf(job->arena, "%s/", share->host->name) : "";
    if (share->run->out && *share->run->out)
        job_artefact(job, arena_printf(job->arena, "%sload.log", folder), share->run->out);
    if (share->run->errors && *share->run->errors)
        job_artefact(job, arena_printf(job->arena, "%sload.errors.log", folder), share->run->errors);
}

bool job_run(struct job *job, const struct phase *phase, struct error *err)
{
    const struct tool *tool = job->settings.tool;
    struct pass pass = {.job = job, .phase = phase, .gated = job->share_count > 1};
    pass.watches = ARENA_NEW(job->arena, struct watch, job->share_count);
    struct process_run *runs = ARENA_NEW(job->arena, struct process_run, job->share_count);
    for (size_t i = 0; i < job->share_count; i++) {
        runs[i] = run_of(&pass, &job->shares[i]);
        job->shares[i].run = &runs[i];
    }
    if (!pass.gated && !tool->opens)
        open_window(&pass);
    bool ok = pass.failed || process_run(runs, job->share_count, job->arena, err);

    job->result->artefact_count = 0; /* only the last phase that ran is of interest */
    for (size_t i = 0; i < job->share_count; i++) {
        keep_output(job, &job->shares[i]);
        if (ok && pass.opened)
            close_window(&pass.watches[i]);
    }
    if (ok && pass.failed)
        *err = pass.error;
    return ok && !pass.failed;
}

bool job_exited_well(const struct job *job, const struct share *share, struct error *err)
{
    const struct process_run *run = share->run;
    if (process_succeeded(run->end))
        return true;
    if (run->end.state == PROCESS_TIMED_OUT)
        return error_set(err,
                         "it timed out, still running at its deadline of %s; if it needs longer, raise "
                         "deadlines.load",
                         units_duration(job->request->deadline_s).text);
    return error_set(err, "it %s", outcome_describe(job->arena, run));
}
