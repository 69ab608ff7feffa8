#include "experiments/trial/hooks.h"

#include "base/text.h"
#include "base/units.h"
#include "experiments/trial/recorder.h"

struct hook_process {
    const char *name; /* "hook after_ready 2 on 'server'" */
    struct process *process;
    const char *log; /* once it is stopped */
};

static const struct schema hook_keys[] = {
    {"host", SCHEMA_CHOICE, "Where it runs; client means each of the clients.", "server",
     .choices = (const char *const[]){"server", "client", NULL}},
    {"run", SCHEMA_TEXT, "The command.", .required = true},
    {0},
};

static const struct schema hook_row = {.type = SCHEMA_MAP, .rows = hook_keys};

const struct schema hook_rows[] = {
    {"before_start", SCHEMA_LIST, "Once the hosts are tuned, before the server starts.", .each = &hook_row},
    {"after_ready", SCHEMA_LIST, "Once the server answers, before any load.", .each = &hook_row},
    {"after_warmup", SCHEMA_LIST, "Between the warm-up and the measuring.", .each = &hook_row},
    {"after_stop", SCHEMA_LIST, "Once the server has stopped, in a failed trial too.", .each = &hook_row},
    {0},
};

static const struct node *hooks_at(const struct trial *trial, const char *point)
{
    return node_get(node_get(trial->settings, "hooks"), point);
}

bool hooks_exist(const struct trial *trial, const char *point)
{
    return node_count(hooks_at(trial, point)) > 0;
}

static bool stop_hook(struct hook_process *hook, struct error *err)
{
    struct process *process = hook->process;
    hook->process = NULL;
    return !process || process_stop(process, NULL, &hook->log, err);
}

static bool run_hook(struct trial *trial, const struct trial_post *post, const char *name, const char *command,
                     struct error *err)
{
    struct hook_process *hook = ARENA_PUSH(trial->arena, trial->hooks, trial->hook_count);
    *hook = (struct hook_process){.name = arena_printf(trial->arena, "%s on '%s'", name, post->post->host->name)};
    struct process_spec spec = trial_spec(post, command);
    struct process_end end;
    double deadline_s = trial_deadline_s(trial, "hook");
    if (!process_start(post->post->journal, &spec, trial->arena, &hook->process, err) ||
        !process_wait(hook->process, deadline_s, &end, err))
        return false;
    if (process_succeeded(end) || end.state == PROCESS_DAEMONISED)
        return true;
    if (!stop_hook(hook, err))
        return false;
    if (end.state == PROCESS_RUNNING)
        return error_set(err, "%s did not end within %s; raise deadlines.hook if it needs longer", hook->name,
                         units_duration(deadline_s).text);
    return error_set(err, "%s %s%s", hook->name, process_describe(trial->arena, end),
                     trial_last_words(trial, hook->log));
}

bool hooks_run(struct trial *trial, const char *point, struct error *err)
{
    const struct node *hooks = hooks_at(trial, point);
    for (size_t i = 0; i < node_count(hooks); i++) {
        const char *name = arena_printf(trial->arena, "hook %zu of %s", i + 1, point);
        bool on_clients = text_equal(node_text(hooks->items[i], "host", NULL), "client");
        for (size_t post = on_clients; post < (on_clients ? trial->station->post_count : 1); post++)
            if (!run_hook(trial, &trial->posts[post], name, node_text(hooks->items[i], "run", ""), err))
                return false;
    }
    return true;
}

bool hooks_stop(struct trial *trial, struct error *err)
{
    struct buffer log = {0};
    struct error later;
    bool ok = true;
    for (size_t i = 0; i < trial->hook_count; i++) {
        struct hook_process *hook = &trial->hooks[i];
        ok = stop_hook(hook, ok ? err : &later) && ok;
        if (hook->log && *hook->log)
            buffer_printf(&log, "== %s\n%s%s", hook->name, hook->log, text_ends(hook->log, "\n") ? "" : "\n");
    }
    trial_add_artefact(trial, "hooks.log", log.data, log.length);
    buffer_release(&log);
    return ok;
}
