/* Runs a phase's commands on all clients at once: the gate at which they start, and the window's edges. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/load/tool.h"
#include "server/contract/load.h"

#define GATE_PID_LINE "perfexp-gate "
#define GATE_LEFT_LINE "perfexp-gate-left"

struct client_run {
    struct phase_run *all;
    struct job_client *client;
    int64_t pid; /* to be signalled at the gate */
    bool ready, left, closed;
};

struct phase_run {
    struct job *job;
    const struct phase *phase;
    struct client_run *each;
    size_t arrived, closed;
    bool gated, opened;
    bool failed; /* in a callback, which cannot stop the run; `error` says why */
    struct error error;
};

static bool announces(const struct phase_run *all)
{
    return all->phase->measured && !all->phase->in_search && !all->failed;
}

static void announce(struct phase_run *all, enum load_moment moment)
{
    const struct load_request *request = all->job->request;
    if (announces(all) && request->on_moment)
        all->failed = !request->on_moment(request->context, moment, &all->error);
}

static void open_window(struct phase_run *all)
{
    if (!all->opened)
        announce(all, LOAD_WINDOW_OPENS);
    all->opened = true;
}

static void close_window(struct client_run *one)
{
    if (!one->closed && ++one->all->closed == one->all->job->client_count)
        announce(one->all, LOAD_WINDOW_CLOSES);
    one->closed = true;
}

/* Sends the signal to all who wait at the gate before waiting for any answer, so that they get it together. */
static void signal_gate(struct phase_run *all, const char *signal)
{
    struct job *job = all->job;
    struct host_call *calls = ARENA_NEW(job->arena, struct host_call, job->client_count);
    size_t count = 0;
    for (const struct client_run *one = all->each; one < all->each + job->client_count; one++) {
        if (one->left || one->pid <= 1)
            continue;
        double early_s = (job->request->slow_link_s - host_round_trip_s(one->client->host)) / 2;
        const char *pause = early_s > 0.002 ? arena_printf(job->arena, "sleep %.3f; ", early_s) : "";
        calls[count++] =
            (struct host_call){.host = one->client->host,
                               .what = "starting the load",
                               .script = arena_printf(job->arena, "%skill -%s %" PRId64, pause, signal, one->pid)};
    }
    struct error error;
    if (!host_run_all(calls, count, &error) && !all->failed) {
        all->failed = true;
        all->error = error;
    }
    for (size_t i = 0; i < count; i++)
        host_call_release(&calls[i]);
}

static void announce_schedule(struct phase_run *all)
{
    const struct load_request *request = all->job->request;
    const struct load_settings *settings = &all->job->settings;
    const struct phase *phase = all->phase;
    struct load_schedule schedule = {.opens_s = phase->warmup_s};
    if (!phase->requests && !settings->slo)
        schedule.closes_s = phase->warmup_s + phase->duration_s;
    if (announces(all) && request->slow_link_s > 0)
        all->failed = !request->on_schedule(request->context, schedule, &all->error);
}

static void open_gate(struct phase_run *all)
{
    all->gated = false;
    for (size_t i = 0; i < all->job->client_count; i++)
        if (all->each[i].left) { /* the trial has failed already */
            signal_gate(all, "TERM");
            return;
        }
    if (!all->job->settings.tool->opens)
        open_window(all);
    else
        announce_schedule(all);
    signal_gate(all, "USR1");
}

/* The pid and the ready line come from two processes, in either order. */
static bool at_gate(const struct client_run *one)
{
    return one->left || (one->ready && one->pid);
}

static void follow_gate(struct client_run *one, const char *line)
{
    bool was_there = at_gate(one);
    if (text_starts(line, GATE_PID_LINE) && !units_parse_integer(line + strlen(GATE_PID_LINE), &one->pid))
        one->pid = 0;
    one->ready |= text_equal(line, LOAD_READY_LINE);
    one->left |= text_equal(line, GATE_LEFT_LINE);
    if (!was_there && at_gate(one) && ++one->all->arrived == one->all->job->client_count)
        open_gate(one->all);
}

static void on_line(void *context, const char *line)
{
    struct client_run *one = context;
    const struct tool *tool = one->all->job->settings.tool;
    if (one->all->gated)
        follow_gate(one, line);
    else if (text_equal(line, tool->opens))
        open_window(one->all);
    else if (text_equal(line, tool->closes))
        close_window(one);
    else if (tool->on_line)
        tool->on_line(one->all->job, one->client, line);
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

static struct process_run run_of(struct phase_run *all, struct job_client *client)
{
    struct job *job = all->job;
    struct client_run *one = &all->each[client->index];
    *one = (struct client_run){.all = all, .client = client};
    const char *command = buffer_finish(&client->command, job->arena);
    struct process_spec spec = {
        .command = all->gated ? behind_gate(job, command) : command,
        .words = !all->gated && !client->compound,
        .single = !all->gated && job->settings.tool->waits_at_gate, /* perfexp's own */
        .folder = client->deployment->trial_folder,
        .cpus = job->settings.cpus,
        .variables = client->variables,
    };
    return (struct process_run){.journal = client->deployment->journal,
                                .spec = spec,
                                .timeout_s = fmax(job->deadline_at_s - clock_now_s(), 0.001),
                                .cap =
                                    HOST_OUTPUT_CAP * (1 + node_count(job->settings.mix) / 2), /* for the histograms */
                                .on_line = on_line,
                                .context = one};
}

static void keep_output(struct job *job, const struct job_client *client)
{
    const char *folder = job->client_count > 1 ? arena_printf(job->arena, "%s/", client->host->name) : "";
    if (client->run->out && *client->run->out)
        job_artefact(job, arena_printf(job->arena, "%sload.log", folder), client->run->out);
    if (client->run->errors && *client->run->errors)
        job_artefact(job, arena_printf(job->arena, "%sload.errors.log", folder), client->run->errors);
}

bool job_run(struct job *job, const struct phase *phase, struct error *err)
{
    const struct tool *tool = job->settings.tool;
    struct phase_run all = {.job = job, .phase = phase, .gated = job->gated};
    all.each = ARENA_NEW(job->arena, struct client_run, job->client_count);
    struct process_run *runs = ARENA_NEW(job->arena, struct process_run, job->client_count);
    for (size_t i = 0; i < job->client_count; i++) {
        runs[i] = run_of(&all, &job->clients[i]);
        job->clients[i].run = &runs[i];
    }
    if (!all.gated && !tool->opens)
        open_window(&all);
    bool ok = all.failed || process_run(runs, job->client_count, job->arena, err);

    job->phases++;
    job->result->artefact_count = 0; /* only the last phase that ran is of interest */
    for (size_t i = 0; i < job->client_count; i++) {
        keep_output(job, &job->clients[i]);
        if (ok && all.opened)
            close_window(&all.each[i]);
    }
    if (ok && all.failed)
        *err = all.error;
    return ok && !all.failed;
}

bool job_exited_well(const struct job *job, const struct job_client *client, struct error *err)
{
    const struct process_run *run = client->run;
    if (process_succeeded(run->end))
        return true;
    if (run->end.state == PROCESS_TIMED_OUT)
        return error_set(err,
                         "it timed out, still running at its deadline of %s; if it needs longer, raise "
                         "deadlines.load",
                         units_duration(job->request->deadline_s).text);
    return error_set(err, "it %s", process_outcome(job->arena, run));
}
