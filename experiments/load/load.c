#include "experiments/load/load.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#include "base/artefact.h"
#include "base/counter_names.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/analysis/bottleneck.h"
#include "experiments/analysis/dataset.h"
#include "experiments/analysis/steadiness.h"
#include "experiments/load/doubts.h"
#include "experiments/load/program.h"
#include "experiments/load/requests.h"
#include "experiments/load/search.h"
#include "experiments/load/tls.h"
#include "experiments/load/tool.h"

static bool name_client(const struct job *job, const struct job_client *client, const struct phase *phase,
                        struct error *err)
{
    const struct tool *tool = job->settings.tool;
    if (err->kind != ERROR_FAILED)
        return false;
    return error_wrap(err, "%s on '%s'%s", tool == &command_tool ? "the load's command" : tool->name,
                      client->host->name, phase->measured ? "" : ", while warming up");
}

static bool read_client(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    const struct reading *reading = &client->reading;
    if (!job->settings.tool->read(job, client, phase, err))
        return name_client(job, client, phase, err);
    if (job->settings.tool->hides_unserved)
        doubts_count_unserved(job, client);
    if (!reading->counted || reading->requests > 0)
        return true;
    if (reading->error_kinds)
        error_set(err, "no request got a right answer, only errors (%s)", reading->error_kinds);
    else
        error_set(err, "the server at %s never answered", job->url);
    return name_client(job, client, phase, err);
}

static bool was_stopped(const struct job_client *client)
{
    struct process_end end = client->run->end;
    return end.state == PROCESS_TIMED_OUT || (end.state == PROCESS_KILLED && end.code == SIGTERM) ||
           end.code == 128 + SIGTERM || end.code == 128 + SIGINT;
}

/* When one client fails at the gate the others are stopped or time out, so the cause is with one that was not. */
static bool read_clients(struct job *job, const struct phase *phase, struct error *err)
{
    for (int stopped = 0; stopped < 2; stopped++)
        for (size_t i = 0; i < job->client_count; i++)
            if (was_stopped(&job->clients[i]) == stopped && !read_client(job, &job->clients[i], phase, err))
                return false;
    return true;
}

bool job_run_phase(struct job *job, const struct phase *phase, struct error *err)
{
    for (size_t i = 0; i < job->client_count; i++) {
        struct job_client *client = &job->clients[i];
        client->reading = (struct reading){0};
        client->compound = false;
        if (!job->settings.tool->write(job, client, phase, err))
            return false;
        if (job->settings.tool->hides_unserved && phase->measured && !phase->requests)
            doubts_watch_connections(job, client, phase);
    }
    return job_run(job, phase, err) && read_clients(job, phase, err);
}

/* Runs of a second each, so that any tool's rate can be watched. */
static bool warm_until_steady(struct job *job, struct error *err)
{
    double *rates = NULL;
    size_t count = 0;
    while (!steadiness_reached(rates, count)) {
        if (job->warmed_s >= job->settings.warmup_limit_s) {
            job_flag(job, "unsteady",
                     "the rate was still changing when the warm-up reached its limit of %s; raise load.warmup_limit",
                     units_duration(job->settings.warmup_limit_s).text);
            break;
        }
        if (!job_run_phase(job, &(struct phase){.duration_s = 1}, err))
            return false;
        double rate = 0;
        for (size_t i = 0; i < job->client_count; i++)
            rate += job->clients[i].reading.rps;
        *ARENA_PUSH(job->arena, rates, count) = rate;
        job->warmed_s++;
    }
    return true;
}

/* Leaves in MEASURED the warm-up that the tool is to do itself. */
static bool warm_up(struct job *job, struct phase *measured, struct error *err)
{
    const struct load_settings *settings = &job->settings;
    const struct load_request *request = job->request;
    bool own = settings->tool->warms_up && !request->pause_after_warmup;
    bool automatic = settings->warmup_limit_s > 0;
    double warmup_s = automatic ? 1 : settings->warmup_s; /* that second is for the last run's new connections */
    if (own || settings->slo) /* a search changes the rate at each step, and warms each one up */
        measured->warmup_s = settings->tool->whole_seconds ? ceil(warmup_s) : warmup_s;
    if (automatic && !warm_until_steady(job, err))
        return false;
    if (!automatic && !own && settings->warmup_s > 0 &&
        !job_run_phase(job, &(struct phase){.duration_s = settings->warmup_s}, err))
        return false;
    return !request->pause_after_warmup || request->on_moment(request->context, LOAD_WARMED_UP, err);
}

/* Requests that fall due at random are fewer than the rate asks for as often as they are more. */
static double enough_rps(const struct job *job, const struct reading *total)
{
    double by_chance = job->settings.poisson ? 3 / sqrt(fmax(total->requests, 1)) : 0;
    return BOTTLENECK_RATE_MET * job->settings.rate / (1 + by_chance);
}

static bool is_saturated(const struct job *job, const struct reading *total)
{
    return total->rps < enough_rps(job, total);
}

static bool check_errors(const struct job *job, const struct reading *total, struct error *err)
{
    const double *requests = reading_get(total, "requests"), *errors = reading_get(total, "errors");
    double excused = job->request->rate_swept && is_saturated(job, total) ? total->timeouts : 0;
    if (!requests || !errors || *errors - excused <= job->request->max_errors * (*requests + *errors))
        return true;
    const char *kinds = total->error_kinds ? arena_printf(job->arena, ": %s", total->error_kinds) : "";
    return error_set(err, "%.0f errors in %.0f requests (%.3g%%) are more than max_errors (%g%%)%s", *errors,
                     *requests + *errors, 100 * *errors / (*requests + *errors), 100 * job->request->max_errors, kinds);
}

static bool has_metric(const struct reading *reading, const char *pattern)
{
    for (size_t i = 0; i < reading->metric_count; i++)
        if (dataset_matches(pattern, reading->metrics[i].name))
            return true;
    return false;
}

static bool check_finite(const struct reading *total, struct error *err)
{
    for (size_t i = 0; i < total->metric_count; i++)
        if (!isfinite(total->metrics[i].value))
            return error_set(err, "the load's metric '%s' is not a finite number", total->metrics[i].name);
    return true;
}

static bool check_main_metric(const struct job *job, const struct reading *total, struct error *err)
{
    enum {
        MAX_NAMED = 12
    };
    const char *wanted = job->request->metric, *names[MAX_NAMED];
    if (!wanted || has_metric(total, wanted))
        return true;
    struct spelling spelling = {.typed = wanted};
    size_t count = 0;
    for (size_t i = 0; i < total->metric_count; i++) {
        if (count < MAX_NAMED)
            names[count++] = total->metrics[i].name;
        spelling_offer(&spelling, total->metrics[i].name);
    }
    for (size_t i = 0; i < job->result->flag_count; i++)
        if (text_equal(job->result->flags[i].name, "mistimed") && text_ends(wanted, "_us"))
            return error_set(err, "%s", job->result->flags[i].detail);
    if (count == 0)
        return error_set(err,
                         "the load did not report the metric '%s'; print a line 'METRIC %s VALUE', or say in "
                         "load.metrics where it is",
                         wanted, wanted);
    return error_set(err, "the load did not report the metric '%s', only %s%s%s", wanted,
                     text_join(job->arena, names, count, ", "), count < total->metric_count ? " and others" : "",
                     spelling.best ? spelling_hint(&spelling, job->arena) : "; set `metric` to one of them");
}

/* A sum that lacks one client's part would pass for a slow trial. */
static bool check_every_client_reported(const struct job *job, struct error *err)
{
    for (size_t i = 0; i < job->client_count; i++) {
        const struct job_client *client = &job->clients[i], *next = &job->clients[(i + 1) % job->client_count];
        for (size_t m = 0; m < client->reading.metric_count; m++) {
            const char *name = client->reading.metrics[m].name;
            if (reading_name_merges(name) && !reading_get(&next->reading, name))
                return error_set(err, "the load reported '%s' on '%s' but not on '%s'", name, client->host->name,
                                 next->host->name);
        }
    }
    return true;
}

static void keep_distributions(struct job *job, const struct reading *total)
{
    struct buffer text = {0};
    if (total->histogram) {
        histogram_write(total->histogram, &text);
        job_artefact(job, ARTEFACT_HISTOGRAM, buffer_finish(&text, job->arena));
    }
    for (const struct job_client *client = job->clients; client < job->clients + job->client_count; client++) {
        for (size_t i = 0; i < client->reading.series_count; i++) {
            struct store_series *series = ARENA_PUSH(job->arena, job->result->series, job->result->series_count);
            *series = client->reading.series[i];
            series->host = client->host->name;
        }
    }
}

/* How the load was run, for whoever explains its numbers. */
static void add_secondary(const struct job *job, struct reading *total, const char *name, double value)
{
    if (value > 0)
        *ARENA_PUSH(job->arena, total->metrics, total->metric_count) = (struct store_metric){name, value, true};
}

struct reading job_total(const struct job *job)
{
    struct reading total = job->clients[0].reading;
    if (job->client_count > 1) {
        total = (struct reading){0};
        for (size_t i = 0; i < job->client_count; i++)
            reading_merge(job->arena, &total, &job->clients[i].reading, job->clients[i].host->name);
    }
    return total;
}

/* A rare entry could fail every time within max_errors. */
static bool check_entries(const struct reading *total, struct error *err)
{
    for (const struct reading_part *part = total->parts; part < total->parts + total->part_count; part++)
        if (part->reading->counted && part->reading->requests == 0 && part->reading->errors > 0)
            return error_set(err, "the mix's entry '%.*s' got no right answer, only errors (%s)",
                             (int)strlen(part->prefix) - 1, part->prefix, total->error_kinds);
    return true;
}

static bool conclude(struct job *job, struct error *err)
{
    struct reading total = job_total(job);
    reading_finish(job->arena, &total);
    doubts_review(job, &total);
    if (!check_every_client_reported(job, err) || !check_entries(&total, err) || !check_errors(job, &total, err) ||
        !check_finite(&total, err))
        return false;
    struct error lacking;
    if (!check_main_metric(job, &total, &lacking))
        job->result->metric_lacking = arena_text(job->arena, lacking.message);
    if (is_saturated(job, &total))
        job_flag(job, "saturated", "%.0f of the %.0f requests a second were answered", total.rps, job->settings.rate);
    if (is_saturated(job, &total) && !job->request->rate_swept)
        job_warn(job,
                 "The load fell more than 5%% short of its rate of %s requests a second, so its latencies are "
                 "those of a growing queue; lower load.rate.",
                 units_grouped((int64_t)job->settings.rate).text);
    keep_distributions(job, &total);
    add_secondary(job, &total, METRIC_OFFERED, job->settings.rate);
    if (job->settings.poisson)
        add_secondary(job, &total, METRIC_ENOUGH, enough_rps(job, &total));
    add_secondary(job, &total, METRIC_WARMUP, job->warmed_s);
    job->result->metrics = total.metrics;
    job->result->metric_count = total.metric_count;
    job->result->requests = total.window_requests;
    size_t threads = (size_t)job->clients[0].threads, cpus = job->clients[0].cpu_count;
    if (tool_honours(job->settings.tool, "threads") && threads > cpus)
        listener_note(job->request->listener, "The load ran %zu threads on %zu CPU%s, so they took turns.", threads,
                      cpus, text_plural(cpus));
    return true;
}

static bool place_body(const struct job *job, const struct job_client *client, struct error *err)
{
    if (job->settings.body->type == NODE_SCALAR)
        return client_place(job, client, BODY_FILE, job->settings.body->text, err);
    const char *script = arena_printf(job->arena, "ln -sf %s %s/" BODY_FILE,
                                      shell_quote(job->arena, requests_file(job, client, NULL, "body")),
                                      shell_quote(job->arena, client->deployment->trial_folder));
    return host_do(client->host, "placing the body", script, err);
}

static bool equip_clients(struct job *job, struct error *err)
{
    for (size_t i = 0; i < job->client_count; i++) {
        struct job_client *client = &job->clients[i];
        struct program program;
        if (!program_find(job->arena, job->settings.tool, client->deployment, &program, err))
            return false;
        client->program = program.path;
        if (program.version)
            job_evidence(job, client, "tool", NULL, program.version);
        if (job->settings.body && !place_body(job, client, err))
            return false;
    }
    return true;
}

bool load_run(struct arena *arena, const struct load_request *request, struct load_result *result, struct error *err)
{
    struct job job;
    *result = (struct load_result){0};
    job_init(&job, arena, request, result);
    const struct tool *tool = job.settings.tool;
    struct phase measured = {
        .measured = true, .duration_s = job.settings.duration_s, .requests = job.settings.requests};
    bool other_tls_tool = tool->tls_keys && tool != &perfexp_load_tool,
         searches = job.settings.slo && job.client_count > 1;
    bool ok = equip_clients(&job, err) && (!other_tls_tool || !job.settings.https || load_tls_try(&job, err)) &&
              (!tool->prepare || tool->prepare(&job, err)) && warm_up(&job, &measured, err) &&
              (!tool->look || tool->look(&job, err)) &&
              (searches ? search_together(&job, measured, err) : job_run_phase(&job, &measured, err)) &&
              conclude(&job, err);
    if (!ok && err->kind == ERROR_FAILED && other_tls_tool && !job.settings.https &&
        job.clients[0].reading.requests == 0)
        load_tls_explain(&job, err);
    for (size_t i = 0; i < job.client_count; i++) {
        buffer_release(&job.clients[i].command);
        buffer_release(&job.clients[i].output);
    }
    return ok;
}

struct node *load_client_files(const struct node *load, struct arena *arena)
{
    struct node *files = node_new(arena, NODE_MAP, (struct place){0});
    requests_add_files(load, files, arena);
    load_tls_add_files(load, files, arena);
    return files;
}

bool load_find_tool(const struct deployment *client, struct error *err)
{
    struct arena arena = {0};
    struct program program;
    bool ok = program_find(&arena, tool_of(client->role->program), client, &program, err);
    arena_release(&arena);
    return ok;
}
