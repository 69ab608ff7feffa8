#include "experiments/trial/service.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/trial/container.h"
#include "experiments/trial/recorder.h"
#include "experiments/trial/service_proof.h"
#include "experiments/trial/variables.h"
#include "experiments/validate/service_rows.h"
#include "server/contract/server.h"

/* Between two probes we look whether the server still lives, so a crash is not waited out. */
static const double FIRST_PROBE_S = 0.25;
static const double COMMAND_PAUSE_S = 0.02;
static const double DYING_S = 0.3, CONTAINER_DYING_S = 10;

static const struct node *section(const struct trial *trial)
{
    return node_get(trial->settings, "server");
}

static const char *own_command(struct trial *trial)
{
    uint64_t token = 0;
    if (getrandom(&token, sizeof token, 0) != sizeof token)
        token = (uint64_t)(clock_now_s() * 1e9);
    trial->identity = arena_printf(trial->arena, "%016" PRIx64, token);
    struct buffer command = {0};
    buffer_add_quoted(&command, trial->posts[0].build->program);
    buffer_printf(&command, " --port %d --identity %s", server_port(trial->settings), trial->identity);
    const struct host *host = trial->station->testbed.server;
    if (host->traits.unisolated) /* this is the user's own machine, whose network is not to see the port */
        buffer_printf(&command, " --address %s", shell_quote(trial->arena, host->address));
    const struct node *options = node_get(section(trial), "options");
    for (size_t i = 0; i < node_count(options); i++)
        buffer_printf(&command, " --%s=%s", options->items[i]->key, shell_quote(trial->arena, options->items[i]->text));
    return buffer_finish(&command, trial->arena);
}

static bool launch(struct trial *trial, struct error *err)
{
    /* LD_PRELOAD is for the server alone, so it goes into a copy of the variables. */
    struct trial_post post = {.post = trial->posts[0].post};
    for (size_t i = 0; i < trial->posts[0].variable_count; i++)
        variables_add(trial->arena, &post, trial->posts[0].variables[i].name, trial->posts[0].variables[i].value);
    size_t count;
    const char **libraries = server_preloads(trial, &count);
    if (count)
        variables_add(trial->arena, &post, "LD_PRELOAD", text_join(trial->arena, libraries, count, ":"));
    bool ours = server_is_ours(trial->settings);
    struct process_spec spec = trial_spec(&post, ours ? own_command(trial) : node_text(section(trial), "command", ""));
    spec.words = ours;
    spec.cpus = node_text(section(trial), "cpus", NULL);
    return container_wrap(trial, &spec, err) &&
           process_start(post.post->journal, &spec, trial->arena, &trial->server, err);
}

/* One way of asking whether the server is ready. */
struct probe {
    const char *path;     /* for HTTP; NULL for a bare connection */
    const char *expected; /* the body, or NULL */
    const char *command;  /* the user's own, instead */
};

static bool probe_with_load(struct trial *trial, const struct probe *probe, double timeout_s, const char **why_not,
                            struct error *err)
{
    struct arena *arena = trial->arena;
    const struct post *client = trial->posts[1].post;
    const struct build *build;
    if (!station_build(trial->station, client, &trial->order.cell, trial->settings, BUILD_PROBE, &build, err))
        return false;
    if (build->failure)
        return error_set(err, "%s", build->failure);
    const char *address = trial->station->testbed.server->address;
    const char *url = arena_printf(arena, strchr(address, ':') ? "http://[%s]:%d%s" : "http://%s:%d%s", address,
                                   server_port(trial->settings), probe->path ? probe->path : "/");
    struct host_call call = {
        .host = client->host,
        .script = arena_printf(arena, "%s --probe %s --timeout %.0fms%s%s %s", shell_quote(arena, build->program),
                               probe->path ? "http" : "tcp", ceil(timeout_s * 1e3), probe->expected ? " --expect " : "",
                               probe->expected ? probe->expected : "", shell_quote(arena, url)),
        .what = "the readiness probe",
        .timeout_s = timeout_s + HOST_TIMEOUT_S,
    };
    bool ok = host_run(&call, err);
    *why_not = call.status == 0 ? NULL : trial_last_words(trial, arena_text(arena, buffer_text(&call.errors)));
    host_call_release(&call);
    return ok;
}

static bool probe_with_command(struct trial *trial, const char *command, double timeout_s, const char **why_not,
                               struct error *err)
{
    const struct trial_post *client = &trial->posts[1];
    struct process_run run = {
        .journal = client->post->journal, .spec = trial_spec(client, command), .timeout_s = timeout_s};
    if (!process_run(&run, 1, trial->arena, err))
        return false;
    *why_not = NULL;
    if (process_succeeded(run.end))
        return true;
    *why_not = arena_printf(trial->arena, ": its 'ready' command %s%s", process_describe(trial->arena, run.end),
                            trial_last_words(trial, *run.errors ? run.errors : run.out));
    return host_sleep(client->post->host, COMMAND_PAUSE_S, err);
}

static bool await_answer(struct trial *trial, const struct probe *probe, struct error *err)
{
    double allowed_s = trial_deadline_s(trial, "ready"), end_s = clock_now_s() + allowed_s, slice_s = FIRST_PROBE_S;
    for (;;) {
        double left_s = fmax(end_s - clock_now_s(), FIRST_PROBE_S);
        const char *why_not;
        if (probe->command ? !probe_with_command(trial, probe->command, left_s, &why_not, err)
                           : !probe_with_load(trial, probe, fmin(slice_s, left_s), &why_not, err))
            return false;
        if (!why_not && !container_listens(trial, &why_not, err))
            return false;
        if (!why_not)
            return true;
        struct process_status status;
        if (!process_poll(trial->server, false, &status, err))
            return false;
        if (status.end.state != PROCESS_RUNNING)
            return error_set(err, "the server ended before it was ready");
        if (clock_now_s() >= end_s)
            return error_set(err,
                             "the server on '%s' gave '%s' no right answer on port %d within %s%s; see that it listens "
                             "on $PORT of every address, or raise deadlines.ready",
                             trial->posts[0].post->host->name, trial->posts[1].post->host->name,
                             server_port(trial->settings), units_duration(allowed_s).text, why_not);
        slice_s *= 2;
    }
}

static bool await_ready(struct trial *trial, struct error *err)
{
    const struct node *ready = node_get(section(trial), "ready");
    struct probe own = {.path = SERVER_IDENTITY_PATH, .expected = trial->identity};
    struct probe asked = {.path = node_text(ready, "http", NULL), .command = node_text(ready, "command", NULL)};
    if (!server_is_ours(trial->settings))
        return await_answer(trial, &asked, err);
    return await_answer(trial, &own, err) && (!ready || await_answer(trial, &asked, err));
}

bool server_start(struct trial *trial, struct error *err)
{
    if (!server_wanted(trial->settings))
        return true;
    return server_prove_port_free(trial, err) && launch(trial, err) && await_ready(trial, err) &&
           server_prove_process(trial, err) && container_prove(trial, err) && server_verify(trial, err);
}

bool server_stop(struct trial *trial, bool *died, struct error *err)
{
    struct process *process = trial->server;
    struct process_end end;
    const char *log = "", *host = trial->station->testbed.server->name;
    *died = false;
    trial->server = NULL;
    if (!process)
        return true;
    /* A server drops its connections before its end can be seen: a core is dumped, or its container is taken down. */
    bool load_failed = trial->load.artefact_count > 0 && trial->load.metric_count == 0;
    if (load_failed)
        process_wait(process, trial->container ? CONTAINER_DYING_S : DYING_S, &end, err);
    if (!process_stop(process, &end, &log, err))
        return false;
    trial_add_artefact(trial, "server.log", log, strlen(log));
    *died = end.state != PROCESS_RUNNING;
    if (end.state == PROCESS_DAEMONISED)
        return error_set(err,
                         "the server on '%s' went into the background; keep it in the foreground, as nginx's 'daemon "
                         "off' and Redis's '--daemonize no' do",
                         host);
    if (*died)
        return error_set(err, "the server on '%s' %s%s", host, process_describe(trial->arena, end),
                         trial_last_words(trial, log));
    return !server_is_ours(trial->settings) || server_prove_options(trial, log, err);
}
