#include "experiments/trial/service_proof.h"

#include <jansson.h>
#include <string.h>

#include "base/cpus.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/trial/recorder.h"
#include "experiments/trial/variables.h"
#include "experiments/validate/service_rows.h"
#include "server/contract/server.h"

static const struct node *section(const struct trial *trial)
{
    return node_get(trial->settings, "server");
}

static struct host *server_host(const struct trial *trial)
{
    return trial->station->testbed.server;
}

/* Runs SCRIPT on the server's host. *OUTPUT is trimmed, and *HELD is whether the script's status was 0. */
static bool ask(struct trial *trial, const char *script, bool *held, char **output, struct error *err)
{
    struct host_call call = {.host = server_host(trial), .script = script, .what = "looking at the server"};
    int status;
    bool ok = host_ask(call, trial->arena, &status, output, err);
    *held = status == 0;
    *output = text_trim(*output);
    return ok;
}

static void add_proof(struct trial *trial, const char *setting, const char *wanted, const char *observed, bool held)
{
    trial_add_evidence(trial, (struct store_evidence){server_host(trial)->name, "server", setting, wanted, observed,
                                                      !held    ? "failed"
                                                      : wanted ? "applied"
                                                               : "observed"});
}

const char **server_preloads(const struct trial *trial, size_t *count)
{
    const struct node *preload = node_get(section(trial), "preload");
    bool single = preload && preload->type == NODE_SCALAR;
    *count = !preload ? 0 : single ? 1 : preload->count;
    const char **libraries = ARENA_NEW(trial->arena, const char *, *count);
    for (size_t i = 0; i < *count; i++) {
        libraries[i] = single ? preload->text : preload->items[i]->text;
        if (*libraries[i] != '/' && strchr(libraries[i], '/'))
            libraries[i] = arena_printf(trial->arena, "%s/%s", variables_get(trial->posts, "BUILD_DIR"), libraries[i]);
    }
    return libraries;
}

bool server_prove_port_free(struct trial *trial, struct error *err)
{
    if (server_is_ours(trial->settings))
        return true; /* it refuses a port that is held, and answers with a token */
    int port = server_port(trial->settings);
    bool is_free;
    char *holder;
    if (!ask(trial, arena_printf(trial->arena, "trial_port_free %d", port), &is_free, &holder, err))
        return false;
    return is_free ||
           error_set(err, "port %d on '%s' is already in use by %s; stop that, or choose another server.port", port,
                     server_host(trial)->name, *holder ? holder : "another program");
}

static bool prove_preloads(struct trial *trial, struct error *err)
{
    size_t count;
    const char **libraries = server_preloads(trial, &count);
    for (size_t i = 0; i < count; i++) {
        bool mapped;
        char *file;
        /* A path in a container's image cannot be followed from the host, so there its name stands for it. */
        const char *library = trial->container ? basename(libraries[i]) : libraries[i];
        const char *script = arena_printf(trial->arena, "trial_mapped %s", shell_quote(trial->arena, library));
        if (!ask(trial, script, &mapped, &file, err))
            return false;
        add_proof(trial, "server.preload", libraries[i], mapped ? file : "not mapped", mapped);
        if (!mapped)
            return error_set(err,
                             "the preload library '%s' is not in the memory map of the server on '%s'; install it "
                             "there, and see that the server is linked dynamically",
                             libraries[i], server_host(trial)->name);
    }
    return true;
}

static bool prove_cpus(struct trial *trial, const char *wanted, struct error *err)
{
    bool listed;
    char *output;
    if (!ask(trial, "trial_cpus", &listed, &output, err))
        return false;
    cpu_set_t allowed, used, one;
    cpus_parse(wanted, &allowed);
    CPU_ZERO(&used);
    for (char **line = text_split(trial->arena, output, "\n", NULL); *line; line++)
        if (cpus_parse(*line, &one))
            CPU_OR(&used, &used, &one);
    CPU_AND(&one, &used, &allowed);
    bool within = CPU_COUNT(&used) > 0 && CPU_EQUAL(&one, &used);
    const char *observed = cpus_format(trial->arena, &used);
    add_proof(trial, "server.cpus", wanted, observed, within);
    return within ||
           error_set(err, "the server on '%s' may run on CPUs %s, not only on %s; stop it setting its own affinity",
                     server_host(trial)->name, observed, wanted);
}

bool server_prove_process(struct trial *trial, struct error *err)
{
    const char *cpus = node_text(section(trial), "cpus", NULL);
    if (server_is_ours(trial->settings) && !node_get(section(trial), "preload") && !cpus && !trial->container)
        return true;
    int port = server_port(trial->settings);
    bool own;
    char *output;
    const char *script = arena_printf(trial->arena, "%s\n%s %d $ids", process_ids_script(trial->server),
                                      trial->container ? "container_serving" : "trial_serving", port);
    if (!ask(trial, script, &own, &output, err))
        return false;
    if (!own)
        return error_set(
            err, "another program than the server listens on port %d of '%s'; stop it, or choose another server.port",
            port, server_host(trial)->name);
    return prove_preloads(trial, err) && (!cpus || prove_cpus(trial, cpus, err));
}

static bool run_verify(struct trial *trial, const char *setting, const char *command, struct error *err)
{
    struct process_run run = {.journal = trial->posts[0].post->journal,
                              .spec = trial_spec(trial->posts, command),
                              .timeout_s = trial_deadline_s(trial, "hook")};
    if (!process_run(&run, 1, trial->arena, err))
        return false;
    bool held = process_succeeded(run.end);
    add_proof(trial, setting, command, text_trim(arena_text(trial->arena, run.out)), held);
    return held ||
           error_set(err, "%s on '%s' %s%s", setting, server_host(trial)->name, process_describe(trial->arena, run.end),
                     trial_last_words(trial, *run.errors ? run.errors : run.out));
}

bool server_verify(struct trial *trial, struct error *err)
{
    const struct node *verify = node_get(section(trial), "verify");
    if (verify && verify->type == NODE_SCALAR)
        return run_verify(trial, "server.verify", verify->text, err);
    for (size_t i = 0; verify && i < verify->count; i++) {
        const char *setting = arena_printf(trial->arena, "server.verify.%s", verify->items[i]->key);
        if (!run_verify(trial, setting, verify->items[i]->text, err))
            return false;
    }
    return true;
}

/* The line of LOG that starts with PREFIX, parsed; or NULL. */
static json_t *reported(const char *log, const char *prefix)
{
    const char *line = strstr(log, prefix);
    return line ? json_loadb(line, strcspn(line, "\n"), 0, NULL) : NULL;
}

static bool prove_report(struct trial *trial, json_t *report, struct error *err)
{
    const struct node *options = node_get(section(trial), "options");
    bool ok = true;
    for (void *entry = json_object_iter(report); entry; entry = json_object_iter_next(report, entry)) {
        const char *name = json_object_iter_key(entry), *observed = json_string_value(json_object_iter_value(entry));
        if (!observed || text_equal(name, "event") || text_equal(name, "port"))
            continue;
        const char *wanted = node_text(options, name, NULL);
        bool held = !wanted || server_option_agrees(name, wanted, observed);
        const char *group = schema_find(server_option_rows, name) ? "server.options" : "server.reported";
        add_proof(trial, arena_printf(trial->arena, "%s.%s", group, name), wanted, observed, held);
        if (!held && ok)
            ok = error_set(err, "perfexp-server on '%s' ran with %s %s, not %s", server_host(trial)->name, name,
                           observed, wanted);
    }
    return ok;
}

static void note_crowding(struct trial *trial, const json_t *ready)
{
    const char *threads = json_string_value(json_object_get(ready, "threads"));
    const char *cpus = json_string_value(json_object_get(ready, "cpus"));
    int64_t workers;
    cpu_set_t set;
    if (threads && cpus && units_parse_integer(threads, &workers) && cpus_parse(cpus, &set) &&
        workers > CPU_COUNT(&set))
        station_note(trial->station, "The server ran %s workers on %d CPU%s, so they took turns.", threads,
                     CPU_COUNT(&set), text_plural((size_t)CPU_COUNT(&set)));
}

bool server_prove_options(struct trial *trial, const char *log, struct error *err)
{
    json_t *ready = reported(log, SERVER_READY_PREFIX), *stopped = reported(log, SERVER_STOPPED_PREFIX);
    bool ok = ready ? prove_report(trial, ready, err) && prove_report(trial, stopped, err)
                    : error_set(err, "perfexp-server on '%s' did not report its options%s", server_host(trial)->name,
                                trial_last_words(trial, log));
    note_crowding(trial, ready);
    json_decref(ready);
    json_decref(stopped);
    return ok;
}
