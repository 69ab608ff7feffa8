#include "experiments/trial/service_proof.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "base/cpus.h"
#include "base/embedded.h"
#include "base/text.h"
#include "base/units.h"
#include "server/contract/server.h"

extern const struct embedded_file trial_files[];

/* Runs SCRIPT on the service's host. *OUTPUT is trimmed, and *HELD is whether the script's status was 0. */
static bool ask(const struct deployment *service, struct recorder *recorder, const char *script, bool *held,
                char **output, struct error *err)
{
    struct host_call call = {.host = service->host,
                             .shell = service->process ? process_shell(service->process) : HOST_USER,
                             .script = script,
                             .what = arena_printf(recorder->arena, "looking at %s", service->role->title)};
    int status;
    host_load(service->host, embedded_text(trial_files, "experiments/trial/service_proof.sh"));
    bool ok = host_ask(call, recorder->arena, &status, output, err);
    *held = status == 0;
    *output = text_trim(*output);
    return ok;
}

void service_add_proof(const struct deployment *service, struct recorder *recorder, const char *key, const char *wanted,
                       const char *observed, bool held)
{
    const char *setting = arena_printf(recorder->arena, "%s.%s", service->role->key, key);
    const char *status = !held ? "failed" : wanted ? "applied" : "observed";
    recorder_add_evidence(recorder,
                          (struct store_evidence){service->host->name, "server", setting, wanted, observed, status});
}

const char **service_preloads(const struct deployment *service, struct arena *arena, size_t *count)
{
    const struct node *preload = node_get(service->role->program, "preload");
    bool single = preload && preload->type == NODE_SCALAR;
    *count = !preload ? 0 : single ? 1 : preload->count;
    const char **libraries = ARENA_NEW(arena, const char *, *count);
    for (size_t i = 0; i < *count; i++) {
        libraries[i] = single ? preload->text : preload->items[i]->text;
        if (*libraries[i] != '/' && strchr(libraries[i], '/'))
            libraries[i] = arena_printf(arena, "%s/%s", variables_get(&service->variables, "BUILD_DIR"), libraries[i]);
    }
    return libraries;
}

bool service_prove_port_free(const struct deployment *service, struct recorder *recorder, struct error *err)
{
    if (role_is_perfexp_server(service->role))
        return true; /* it refuses a port that is held, and answers with a token */
    int port = service->role->port;
    bool is_free;
    char *holder;
    if (!ask(service, recorder, arena_printf(recorder->arena, "proof_port_free %d", port), &is_free, &holder, err))
        return false;
    return is_free || error_set(err, "port %d on '%s' is already in use by %s; stop that, or choose another %s.port",
                                port, service->host->name, *holder ? holder : "another program", service->role->key);
}

static bool prove_preloads(const struct deployment *service, struct recorder *recorder, struct error *err)
{
    size_t count;
    const char **libraries = service_preloads(service, recorder->arena, &count);
    for (size_t i = 0; i < count; i++) {
        bool mapped;
        char *file;
        /* A path in a container's image cannot be followed from the host, so there its name stands for it. */
        const char *library = service->role->container ? basename(libraries[i]) : libraries[i];
        const char *script = arena_printf(recorder->arena, "proof_mapped %s", shell_quote(recorder->arena, library));
        if (!ask(service, recorder, script, &mapped, &file, err))
            return false;
        service_add_proof(service, recorder, "preload", libraries[i], mapped ? file : "not mapped", mapped);
        if (!mapped)
            return error_set(err,
                             "the preload library '%s' is not in the memory map of %s on '%s'; install it "
                             "there, and see that it is linked dynamically",
                             libraries[i], service->role->title, service->host->name);
    }
    return true;
}

static bool prove_cpus(const struct deployment *service, struct recorder *recorder, const char *wanted, bool again,
                       struct error *err)
{
    bool listed;
    char *output;
    const char *script = service->role->container ? "proof_cpus $proof_pids"
                                                  : arena_printf(recorder->arena, "%s\nproof_cpus $ids",
                                                                 process_ids_script(service->process));
    if (!ask(service, recorder, script, &listed, &output, err))
        return false;
    cpu_set_t allowed, used, one;
    cpus_parse(wanted, &allowed);
    CPU_ZERO(&used);
    for (char **line = text_split(recorder->arena, output, "\n", NULL); *line; line++)
        if (cpus_parse(*line, &one))
            CPU_OR(&used, &used, &one);
    CPU_AND(&one, &used, &allowed);
    bool within = CPU_COUNT(&used) > 0 && CPU_EQUAL(&one, &used);
    const char *observed = cpus_format(recorder->arena, &used);
    if (again && (within || CPU_COUNT(&used) == 0)) /* a service that has died is reported as it is stopped */
        return true;
    service_add_proof(service, recorder, "cpus", wanted, observed, within);
    return within ||
           error_set(err, "a thread of %s on '%s' may run on CPUs %s, not only on %s; stop it setting its own affinity",
                     service->role->title, service->host->name, observed, wanted);
}

bool service_prove_cpus_kept(const struct deployment *service, struct recorder *recorder, struct error *err)
{
    const char *cpus = node_text(service->role->program, "cpus", NULL);
    return !cpus || !service->process || service->role->container || prove_cpus(service, recorder, cpus, true, err);
}

static bool prove_user(const struct deployment *service, struct recorder *recorder, struct error *err)
{
    const char *user = service->account;
    bool held;
    char *observed;
    if (!ask(service, recorder, arena_printf(recorder->arena, "proof_user %s", shell_quote(recorder->arena, user)),
             &held, &observed, err))
        return false;
    service_add_proof(service, recorder, "user", user, observed, held);
    return held || error_set(err, "%s on '%s' runs as '%s', not as '%s'; stop it changing its own account",
                             service->role->title, service->host->name, observed, user);
}

bool service_prove_process(const struct deployment *service, struct recorder *recorder, struct error *err)
{
    const char *cpus = node_text(service->role->program, "cpus", NULL);
    if (role_is_perfexp_server(service->role) && !node_get(service->role->program, "preload") && !cpus &&
        !service->role->user && !service->role->container)
        return true;
    int port = service->role->port;
    bool own;
    char *output;
    const char *script = arena_printf(recorder->arena, "%s\n%s %d $ids", process_ids_script(service->process),
                                      service->role->container ? "container_serving" : "proof_serving", port);
    if (!ask(service, recorder, script, &own, &output, err))
        return false;
    if (!own)
        return error_set(err, "another program than %s listens on port %d of '%s'; stop it, or choose another %s.port",
                         service->role->title, port, service->host->name, service->role->key);
    return prove_preloads(service, recorder, err) && (!cpus || prove_cpus(service, recorder, cpus, false, err)) &&
           (!service->role->user || prove_user(service, recorder, err));
}

/* The line of LOG that starts with PREFIX, parsed; or NULL. */
static json_t *reported(const char *log, const char *prefix)
{
    const char *line = strstr(log, prefix);
    return line ? json_loadb(line, strcspn(line, "\n"), 0, NULL) : NULL;
}

static bool prove_report(const struct deployment *service, struct recorder *recorder, json_t *report, struct error *err)
{
    const struct node *options = node_get(service->role->program, "options");
    bool ok = true;
    for (void *entry = json_object_iter(report); entry; entry = json_object_iter_next(report, entry)) {
        const char *name = json_object_iter_key(entry), *observed = json_string_value(json_object_iter_value(entry));
        if (!observed || text_equal(name, "event") || text_equal(name, "port"))
            continue;
        const char *wanted = node_text(options, name, NULL);
        bool held = !wanted || server_option_agrees(name, wanted, observed);
        const char *group = schema_find(server_option_rows, name) ? "options" : "reported";
        service_add_proof(service, recorder, arena_printf(recorder->arena, "%s.%s", group, name), wanted, observed,
                          held);
        if (!held && ok)
            ok = error_set(err, "perfexp-server on '%s' ran with %s %s, not %s", service->host->name, name, observed,
                           wanted);
    }
    return ok;
}

static void note_crowding(const struct deployment *service, struct recorder *recorder, const json_t *ready)
{
    const char *threads = json_string_value(json_object_get(ready, "threads"));
    const char *cpus = json_string_value(json_object_get(ready, "cpus"));
    const char *title = service->role->title;
    int64_t workers;
    cpu_set_t set;
    if (threads && cpus && units_parse_integer(threads, &workers) && cpus_parse(cpus, &set) &&
        workers > CPU_COUNT(&set))
        listener_note(recorder->listener, "%c%s ran %s workers on %d CPU%s, so they took turns.", toupper(*title),
                      title + 1, threads, CPU_COUNT(&set), text_plural((size_t)CPU_COUNT(&set)));
}

bool service_prove_options(const struct deployment *service, struct recorder *recorder, const char *log,
                           struct error *err)
{
    json_t *ready = reported(log, SERVER_READY_PREFIX), *stopped = reported(log, SERVER_STOPPED_PREFIX);
    bool ok = ready ? prove_report(service, recorder, ready, err) && prove_report(service, recorder, stopped, err)
                    : error_set(err, "perfexp-server on '%s' did not report its options%s", service->host->name,
                                recorder_last_words(recorder, log));
    note_crowding(service, recorder, ready);
    json_decref(ready);
    json_decref(stopped);
    return ok;
}
