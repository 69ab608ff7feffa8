#include "experiments/trial/service.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/builds/build.h"
#include "experiments/load/load.h"
#include "experiments/trial/container.h"
#include "experiments/trial/printed.h"
#include "experiments/trial/service_data.h"
#include "experiments/trial/service_proof.h"
#include "experiments/trial/service_user.h"
#include "experiments/trial/service_verify.h"
#include "server/contract/load.h"
#include "server/contract/server.h"

/* Between two probes we look whether the service still lives, so a crash is not waited out. */
static const double FIRST_PROBE_S = 0.25;
static const double COMMAND_PAUSE_S = 0.02;
static const double DYING_S = 0.3, CONTAINER_DYING_S = 10;

static const char *perfexp_server_command(struct service *service)
{
    const struct deployment *deployment = service->deployment;
    struct arena *arena = service->recorder->arena;
    uint64_t token = 0;
    if (getrandom(&token, sizeof token, 0) != sizeof token)
        token = (uint64_t)(clock_now_s() * 1e9);
    service->identity = arena_printf(arena, "%016" PRIx64, token);
    struct buffer command = {0};
    buffer_add_quoted(&command, deployment->build->program);
    buffer_printf(&command, " --port %d --identity %s", deployment->role->port, service->identity);
    if (deployment->host->traits.unisolated) /* this is the user's own machine, whose network is not to see the port */
        buffer_printf(&command, " --address %s", shell_quote(arena, deployment->host->address));
    const struct node *options = node_get(deployment->role->program, "options");
    for (size_t i = 0; i < node_count(options); i++)
        buffer_printf(&command, " --%s=%s", options->items[i]->key, shell_quote(arena, options->items[i]->text));
    return buffer_finish(&command, arena);
}

static bool launch(struct service *service, struct error *err)
{
    struct deployment *deployment = service->deployment;
    const struct node *program = deployment->role->program;
    struct arena *arena = service->recorder->arena;
    bool ours = role_is_perfexp_server(deployment->role);
    struct process_spec spec =
        deployment_spec(deployment, ours ? perfexp_server_command(service) : node_text(program, "command", ""));
    spec.words = ours;
    spec.single = ours && !deployment->role->container &&
                  !text_equal(node_text(node_get(program, "options"), "model", ""), "processes");
    spec.cpus = node_text(program, "cpus", NULL);
    size_t count;
    const char **libraries = service_preloads(deployment, arena, &count);
    spec.variables = variables_copy(arena, &spec.variables); /* LD_PRELOAD is not for the role's other commands */
    if (count)
        variables_set(arena, &spec.variables, "LD_PRELOAD", text_join(arena, libraries, count, ":"));
    service_user_wrap(service->user, &spec);
    service->container = container_open(deployment, service->recorder);
    return container_wrap(service->container, service->local_files, &spec, err) &&
           process_start(deployment->journal, &spec, arena, &deployment->process, err);
}

/* One way of asking whether the service is ready. */
struct probe {
    const char *path;     /* for HTTP; NULL for a bare connection */
    const char *expected; /* the body, or NULL */
    const char *command;  /* the user's own, instead */
    bool https;
};

/* A database has its own tools on its own host, and may listen where no client can reach it. */
static const struct deployment *asker_of(const struct service *service, bool by_command)
{
    return by_command && role_is_named_service(service->deployment->role) ? service->deployment
                                                                          : service->peers->clients;
}

static bool probe_with_load(const struct service *service, const struct probe *probe, double timeout_s,
                            const char **why_not, struct error *err)
{
    struct arena *arena = service->recorder->arena;
    const struct deployment *deployment = service->deployment;
    const char *url = load_url(probe->https, deployment->host->address, deployment->role->port,
                               probe->path ? probe->path : "/", arena);
    const char *tls =
        probe->https ? load_probe_flags(service->peers->clients, deployment == service->peers->server, arena) : "";
    struct host_call call = {
        .host = service->peers->clients->host,
        .script = arena_printf(arena, "%s --probe %s --timeout %.0fms%s%s%s %s",
                               shell_quote(arena, service->peers->probe->program), probe->path ? "http" : "tcp",
                               ceil(timeout_s * 1e3), probe->expected ? " --expect " : "",
                               probe->expected ? probe->expected : "", tls, shell_quote(arena, url)),
        .what = "the readiness probe",
        .timeout_s = timeout_s + HOST_TIMEOUT_S,
    };
    bool ok = host_run(&call, err);
    *why_not = call.status == 0 ? NULL : recorder_last_words(service->recorder, buffer_text(&call.errors));
    const char *unusable = strstr(buffer_text(&call.errors), LOAD_UNUSABLE);
    if (ok && unusable)
        ok =
            error_set(err, "%s on '%s' cannot be probed from '%s': %s", deployment->role->title, deployment->host->name,
                      call.host->name, text_trim(arena_text(arena, unusable + strlen(LOAD_UNUSABLE))));
    host_call_release(&call);
    return ok;
}

static bool probe_with_command(const struct service *service, const char *command, double timeout_s,
                               const char **why_not, struct error *err)
{
    struct arena *arena = service->recorder->arena;
    const struct deployment *asker = asker_of(service, true);
    struct process_run run = {
        .journal = asker->journal, .spec = deployment_spec(asker, command), .timeout_s = timeout_s};
    if (!process_run(&run, 1, arena, err))
        return false;
    *why_not = NULL;
    if (process_succeeded(run.end))
        return true;
    *why_not = arena_printf(arena, ": its 'ready' command %s%s", process_describe(arena, run.end),
                            recorder_last_words(service->recorder, *run.errors ? run.errors : run.out));
    return host_sleep(asker->host, COMMAND_PAUSE_S, err);
}

static bool await_answer(const struct service *service, const struct probe *probe, struct error *err)
{
    const struct deployment *deployment = service->deployment;
    double allowed_s = deployment_deadline_s(deployment, "ready"), end_s = clock_now_s() + allowed_s,
           slice_s = FIRST_PROBE_S;
    for (;;) {
        double left_s = fmax(end_s - clock_now_s(), FIRST_PROBE_S);
        const char *why_not;
        if (probe->command ? !probe_with_command(service, probe->command, left_s, &why_not, err)
                           : !probe_with_load(service, probe, fmin(slice_s, left_s), &why_not, err))
            return false;
        if (!why_not && !container_listens(service->container, &why_not, err))
            return false;
        if (!why_not)
            return true;
        struct process_end end;
        if (!process_poll(deployment->process, &end, err))
            return false;
        if (end.state != PROCESS_RUNNING)
            return error_set(err, "%s ended before it was ready", deployment->role->title);
        if (clock_now_s() >= end_s)
            return error_set(err,
                             "%s on '%s' gave '%s' no right answer on port %d within %s%s; see that it listens "
                             "on $PORT of every address, or raise deadlines.ready",
                             deployment->role->title, deployment->host->name,
                             asker_of(service, probe->command != NULL)->host->name, deployment->role->port,
                             units_duration(allowed_s).text, why_not);
        slice_s *= 2;
    }
}

static bool await_ready(const struct service *service, struct error *err)
{
    const struct role *role = service->deployment->role;
    const struct node *ready = node_get(role->program, "ready");
    struct probe own = {.path = SERVER_IDENTITY_PATH, .expected = service->identity, .https = role->speaks_tls};
    struct probe asked = {.path = node_text(ready, "https", node_text(ready, "http", NULL)),
                          .command = node_text(ready, "command", NULL)};
    asked.https = asked.path && (role->speaks_tls || node_get(ready, "https"));
    if (!service->identity)
        return await_answer(service, &asked, err);
    return await_answer(service, &own, err) && (!ready || await_answer(service, &asked, err));
}

bool service_prepare(struct service *service, struct error *err)
{
    return service_user_open(service->deployment, service->recorder, &service->user, err) &&
           service_data_place(service, err);
}

bool service_start(struct service *service, struct error *err)
{
    const struct deployment *deployment = service->deployment;
    struct recorder *recorder = service->recorder;
    if (!deployment->role->runs)
        return true;
    return service_prove_port_free(deployment, recorder, err) && launch(service, err) && await_ready(service, err) &&
           service_prove_process(deployment, recorder, err) && container_prove(service->container, err) &&
           service_verify(deployment, recorder, err);
}

static bool stop_process(struct service *service, double load_failed_s, bool *died, struct error *err)
{
    struct deployment *deployment = service->deployment;
    struct recorder *recorder = service->recorder;
    struct process *process = deployment->process;
    struct process_end end;
    const char *log = "", *title = deployment->role->title, *host = deployment->host->name;
    deployment->process = NULL;
    /* A service drops its connections before its end can be seen: a core is dumped, or its container is taken down. */
    double left_s = load_failed_s + (service->container ? CONTAINER_DYING_S : DYING_S) - clock_now_s();
    if (load_failed_s > 0 && left_s > 0)
        process_wait(process, left_s, &end, err);
    if (!process_stop(process, &end, &log, err))
        return false;
    recorder_add_artefact(recorder, arena_printf(recorder->arena, "%s.log", deployment->role->name), log, strlen(log));
    printed_record(recorder, title, NULL, log);
    *died = end.state != PROCESS_RUNNING;
    if (end.state == PROCESS_DAEMONISED)
        return error_set(err,
                         "%s on '%s' went into the background; keep it in the foreground, as nginx's 'daemon "
                         "off' and Redis's '--daemonize no' do",
                         title, host);
    if (*died)
        return error_set(err, "%s on '%s' %s%s", title, host, process_describe(recorder->arena, end),
                         recorder_last_words(recorder, log));
    return !service->identity || service_prove_options(deployment, recorder, log, err);
}

bool service_stop(struct service *service, double load_failed_s, bool *died, struct error *err)
{
    struct error later;
    *died = false;
    bool ok = !service->deployment->process || stop_process(service, load_failed_s, died, err);
    return error_merge(ok, err, container_remove(service->container, &later), &later);
}

bool service_clean_up(struct service *service, struct error *err)
{
    return service_user_close(service->user, err);
}
