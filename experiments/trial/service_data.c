#include "experiments/trial/service_data.h"

#include <string.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "experiments/builds/build.h"
#include "experiments/matrix/digest.h"
#include "experiments/trial/data_inputs.h"
#include "experiments/trial/service_proof.h"
#include "experiments/trial/service_user.h"

enum {
    KEY_DIGITS = 20
};

/* `pg_ctl stop` returns a moment before the server is gone. */
static const double LEAVING_S = 2, LEAVING_PAUSE_S = 0.05;

extern const struct embedded_file builds_files[], trial_files[];

static const struct schema data_keys[] = {
    {"command", SCHEMA_TEXT, "Fills $DATA_DIR, and leaves nothing running.", .required = true},
    {"version", SCHEMA_TEXT,
     .help = "A command such as `postgres --version`; the data is made anew when it prints something else."},
    {0},
};

const struct schema service_data_forms[] = {{.type = SCHEMA_TEXT}, {.type = SCHEMA_MAP, .rows = data_keys}, {0}};

static const char *command_of(const struct node *section)
{
    return section->type == NODE_SCALAR ? section->text : node_text(section, "command", "");
}

void service_data_check(const struct role *service, const struct node *settings, struct problems *problems)
{
    const struct node *section = node_get(service->program, "data"), *own = node_get(service->env, "DATA_DIR");
    const struct node *variable = own ? own : node_get(node_get(settings, "env"), "DATA_DIR");
    if (section && variable)
        problems_add(problems, variable->key_place,
                     "perfexp sets the variable 'DATA_DIR' itself, for the data of %s; choose another name",
                     service->title);
    if (section && section->type == NODE_SCALAR && !section->text[strspn(section->text, " \t\r\n")])
        problems_add(problems, section->key_place, "'data' is empty; give a command that fills $DATA_DIR");
}

struct data {
    const struct service *service;
    const struct deployment *deployment;
    struct arena *arena;
    const char *command, *version;
    struct data_inputs inputs;
    const char *key;
    const char *owner;          /* "UID:GID", or "" for the login */
    const char *folder, *entry; /* quoted: DATA_DIR, and the name in the cache */
};

/* With OWNED, the script handles the service's own files. */
static bool ask(const struct data *data, bool owned, const char *script, char **out, struct error *err)
{
    struct host_call call = {.host = data->deployment->host,
                             .shell = owned && *data->owner ? HOST_ROOT : HOST_USER,
                             .script = script,
                             .what = arena_printf(data->arena, "copying the data of %s", data->deployment->role->title),
                             .timeout_s = 2 * deployment_deadline_s(data->deployment, "build") + HOST_TIMEOUT_S};
    return host_ask(call, data->arena, NULL, out, err);
}

static bool find_key(struct data *data, struct error *err)
{
    const struct deployment *deployment = data->deployment;
    struct process_run run = {.journal = deployment->journal,
                              .spec = deployment_spec(deployment, data->version),
                              .timeout_s = deployment_deadline_s(deployment, "hook"),
                              .out = "",
                              .errors = ""};
    if (data->version && !process_run(&run, 1, data->arena, err))
        return false;
    if (data->version && !process_succeeded(run.end))
        return error_set(err, "%s.data.version on '%s' %s%s", deployment->role->key, deployment->host->name,
                         process_describe(data->arena, run.end),
                         recorder_last_words(data->service->recorder, *run.errors ? run.errors : run.out));
    const char *all = arena_printf(data->arena, "%s\n%s\n%s%s", data->inputs.text,
                                   deployment->account ? deployment->account : "", run.out, run.errors);
    data->key = arena_copy(data->arena, digest_bytes(data->arena, all, strlen(all)), KEY_DIGITS);
    data->entry = shell_quote(data->arena, arena_printf(data->arena, "%s/data/%s", deployment->host->cache, data->key));
    return true;
}

static bool await_end(const struct data *data, struct process *process, struct process_end *end, struct error *err)
{
    if (!process_wait(process, deployment_deadline_s(data->deployment, "build"), end, err))
        return false;
    for (double until_s = clock_now_s() + LEAVING_S; end->state == PROCESS_DAEMONISED && clock_now_s() < until_s;)
        if (!host_sleep(data->deployment->host, LEAVING_PAUSE_S, err) || !process_poll(process, end, err))
            return false;
    return true;
}

static bool run_command(struct data *data, const char *scratch, struct error *err)
{
    const struct deployment *deployment = data->deployment;
    struct recorder *recorder = data->service->recorder;
    struct process_spec spec =
        deployment_spec(deployment, arena_printf(data->arena, "cd \"$DATA_DIR\" || exit; set -e; %s", data->command));
    spec.variables = variables_copy(data->arena, &data->inputs.variables);
    variables_set(data->arena, &spec.variables, "TRIAL_DIR", scratch);
    service_user_wrap(data->service->user, &spec);
    struct process *process;
    struct process_end end;
    struct error later;
    const char *log = "", *key = deployment->role->key, *host = deployment->host->name;
    if (!process_start(deployment->journal, &spec, data->arena, &process, err))
        return false;
    bool ok = await_end(data, process, &end, err);
    if (!error_merge(ok, err, process_stop(process, NULL, &log, &later), &later))
        return false;
    recorder_add_artefact(recorder, arena_printf(data->arena, "%s.data.log", deployment->role->name), log, strlen(log));
    if (end.state == PROCESS_RUNNING)
        return error_set(err, "%s.data on '%s' was still running after %s; raise deadlines.build", key, host,
                         units_duration(deployment_deadline_s(deployment, "build")).text);
    if (end.state == PROCESS_DAEMONISED)
        return error_set(err,
                         "%s.data on '%s' left a program running, so its files may be half written; have the command "
                         "stop it and wait for its end",
                         key, host);
    return process_succeeded(end) || error_set(err, "%s.data on '%s' %s%s", key, host,
                                               process_describe(data->arena, end), recorder_last_words(recorder, log));
}

/* It is made where the trials will have it, since a program may write that path into its files. */
static bool make(struct data *data, char **found, struct error *err)
{
    struct arena *arena = data->arena;
    const char *scratch = arena_printf(arena, "%s.making", variables_get(&data->deployment->variables, "DATA_DIR"));
    const char *folders = arena_printf(arena, "%s %s", data->folder, shell_quote(arena, scratch));
    const char *begin = arena_printf(arena, "data_attempt %s", data->entry);
    if (!ask(data, true, arena_printf(arena, "data_begin %s '%s'", folders, data->owner), NULL, err) ||
        !run_command(data, scratch, err) || !ask(data, false, begin, found, err))
        return false;
    const char *attempt = shell_quote(arena, text_trim(*found));
    return ask(data, true, arena_printf(arena, "data_keep %s %s '%s'", folders, attempt, data->owner), NULL, err) &&
           ask(data, false, arena_printf(arena, "cache_publish %s %s", data->entry, attempt), found, err) &&
           (**found || error_set(err, "cannot add data to the cache '%s' of '%s'; empty that folder",
                                 data->deployment->host->cache, data->deployment->host->name));
}

/* *FOUND is the published folder. */
static bool find_or_make(struct data *data, char **found, struct error *err)
{
    struct arena *arena = data->arena;
    const struct host *host = data->deployment->host;
    if (!ask(data, false, arena_printf(arena, "cache_find %s", data->entry), found, err))
        return false;
    if (**found)
        return true;
    listener_status(data->service->recorder->listener, "Making the data of %s on '%s'", data->deployment->role->title,
                    host->name);
    /* Private, since data may hold a secret. */
    const char *lock = arena_printf(arena, "mkdir -p -m 700 %s/data && cache_lock %s && cache_find %s",
                                    shell_quote(arena, host->cache), data->entry, data->entry);
    bool ok = ask(data, false, lock, found, err) && (**found || make(data, found, err));
    struct error later;
    interrupt_hold(true);
    ok = error_merge(ok, err, ask(data, false, "cache_unlock", NULL, &later), &later);
    interrupt_hold(false);
    return ok;
}

bool service_data_place(const struct service *service, struct error *err)
{
    const struct deployment *deployment = service->deployment;
    const struct node *section = node_get(deployment->role->program, "data");
    if (!section)
        return true;
    struct arena *arena = service->recorder->arena;
    struct data data = {
        .service = service,
        .deployment = deployment,
        .arena = arena,
        .command = command_of(section),
        .version = node_text(section, "version", NULL),
        .owner = service_user_owner(service->user),
        .folder = shell_quote(arena, variables_get(&deployment->variables, "DATA_DIR")),
    };
    data.inputs = data_inputs_of(deployment, data.command, service->local_files, arena);
    host_load(deployment->host, embedded_text(builds_files, "experiments/builds/cache.sh"));
    host_load(deployment->host, embedded_text(trial_files, "experiments/trial/service_data.sh"));
    char *found, *how;
    if (!find_key(&data, err) || !find_or_make(&data, &found, err))
        return false;
    const char *kept = shell_quote(arena, text_trim(found));
    if (!ask(&data, true, arena_printf(arena, "data_copy %s/tree %s '%s' %s/log", kept, data.folder, data.owner, kept),
             &how, err))
        return false;
    service_add_proof(deployment, service->recorder, "data", NULL,
                      arena_printf(arena, "a fresh %s of %s", text_trim(how), data.key), true);
    return true;
}
