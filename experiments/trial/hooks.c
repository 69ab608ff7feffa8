#include "experiments/trial/hooks.h"

#include "base/text.h"
#include "base/units.h"
#include "experiments/trial/printed.h"
#include "remote/testbeds/testbed.h"

struct hook_process {
    const char *name;   /* "hook after_ready 2 on 'server'" */
    const char *client; /* its host, if that is one of several that run it; else NULL */
    struct process *process;
    const char *log; /* once it is stopped */
};

static const struct schema host_forms[] = {
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"server", "client", NULL}},
    {.type = SCHEMA_TEXT},
    {0},
};

static const struct schema hook_keys[] = {
    {"host", SCHEMA_EITHER, "Where it runs: server, a service, client for each client, or one such as client-1.",
     "server", .rows = host_forms},
    {"run", SCHEMA_TEXT, "The command.", .required = true},
    {0},
};

static const struct schema hook_row = {.type = SCHEMA_MAP, .rows = hook_keys};

const struct schema hook_rows[] = {
    {"before_start", SCHEMA_LIST, "Once the hosts are tuned, before any service starts.", .each = &hook_row},
    {"after_ready", SCHEMA_LIST, "Once the server answers, before any load.", .each = &hook_row},
    {"after_warmup", SCHEMA_LIST, "Between the warm-up and the measuring.", .each = &hook_row},
    {"after_stop", SCHEMA_LIST, "Once the server and the services have stopped, in a failed trial too.",
     .each = &hook_row},
    {0},
};

static bool stop_hook(struct hook_process *hook, struct error *err)
{
    struct process *process = hook->process;
    hook->process = NULL;
    return !process || process_stop(process, NULL, &hook->log, err);
}

static bool run_hook(struct hooks *hooks, const struct deployment *deployment, const char *name, const char *command,
                     bool of_several, struct error *err)
{
    struct arena *arena = hooks->recorder->arena;
    struct hook_process *hook = ARENA_PUSH(arena, hooks->started, hooks->count);
    *hook = (struct hook_process){.name = arena_printf(arena, "%s on '%s'", name, deployment->host->name)};
    hook->client = of_several ? deployment->host->name : NULL;
    struct process_spec spec = deployment_spec(deployment, command);
    struct process_end end;
    double deadline_s = deployment_deadline_s(deployment, "hook");
    if (!process_start(deployment->journal, &spec, arena, &hook->process, err) ||
        !process_wait(hook->process, deadline_s, &end, err))
        return false;
    if (process_succeeded(end) || end.state == PROCESS_DAEMONISED)
        return true;
    if (!stop_hook(hook, err))
        return false;
    if (end.state == PROCESS_RUNNING)
        return error_set(err, "%s did not end within %s; raise deadlines.hook if it needs longer", hook->name,
                         units_duration(deadline_s).text);
    return error_set(err, "%s %s%s", hook->name, process_describe(arena, end),
                     recorder_last_words(hooks->recorder, hook->log));
}

bool hook_runs_on(const struct node *hook, const struct role *role)
{
    const char *host = node_text(hook, "host", "server");
    if (role->client)
        return text_equal(host, "client") || testbed_client_number(host) == role->client;
    return text_equal(host, role->name);
}

bool hooks_run(struct hooks *hooks, const char *point, struct error *err)
{
    const struct node *list = node_get(hooks->section, point);
    const struct deployments *all = hooks->deployments;
    for (size_t i = 0; i < node_count(list); i++) {
        const char *name = arena_printf(hooks->recorder->arena, "hook %zu of %s", i + 1, point);
        for (const struct deployment *each = all->items; each < all->items + all->count; each++)
            if (hook_runs_on(list->items[i], each->role) &&
                !run_hook(hooks, each, name, node_text(list->items[i], "run", ""),
                          all->client_count > 1 && text_equal(node_text(list->items[i], "host", ""), "client"), err))
                return false;
    }
    return true;
}

bool hooks_stop(struct hooks *hooks, struct error *err)
{
    struct buffer log = {0};
    struct error later;
    bool ok = true;
    for (size_t i = 0; i < hooks->count; i++) {
        struct hook_process *hook = &hooks->started[i];
        ok = stop_hook(hook, ok ? err : &later) && ok;
        printed_record(hooks->recorder, hook->name, hook->client, hook->log);
        if (hook->log && *hook->log)
            buffer_printf(&log, "== %s\n%s%s", hook->name, hook->log, text_ends(hook->log, "\n") ? "" : "\n");
    }
    recorder_add_artefact(hooks->recorder, "hooks.log", log.data, log.length);
    buffer_release(&log);
    return ok;
}
