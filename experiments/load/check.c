/* What can be said about a cell's load without a host. */
#include <inttypes.h>

#include "base/text.h"
#include "experiments/load/output_metrics.h"
#include "experiments/load/requests.h"
#include "experiments/load/tls.h"
#include "experiments/load/tool.h"

static void check_keys(const struct load_settings *settings, struct problems *problems)
{
    const struct tool *tool = settings->tool;
    for (size_t i = 0; i < node_count(settings->typed); i++) {
        const struct node *node = settings->typed->items[i];
        if (tool_honours(tool, text_equal(node->key, "warmup_limit") ? "warmup" : node->key))
            continue;
        if (tool == &command_tool)
            problems_add(problems, node->key_place,
                         "load.command runs as it is and cannot honour '%s'; remove the key (in a patch, with !unset), "
                         "or pass the value in `env`",
                         node->key);
        else if (tool_honours(&command_tool, node->key))
            problems_add(problems, node->key_place,
                         "perfexp reads %s's output itself, and '%s' is for load.command; remove the key (in a patch, "
                         "with !unset)",
                         tool->name, node->key);
        else
            problems_add(problems, node->key_place,
                         "%s cannot honour '%s'; remove the key (in a patch, with !unset), or use a tool that can: %s",
                         tool->name, node->key, tool_names_with(problems->arena, node->key));
    }
}

static void check_exclusive_keys(const struct load_settings *settings, struct problems *problems)
{
    static const char *const exclusive[][2] = {{"duration", "requests"}, {"rate", "slo"}, {"slo", "requests"}};
    for (size_t i = 0; i < COUNT_OF(exclusive); i++)
        if (node_get(settings->typed, exclusive[i][0]) && node_get(settings->typed, exclusive[i][1]))
            problems_add(problems, load_place(settings, exclusive[i][1]),
                         "the load has both '%s' and '%s'; keep one (in a patch, remove the other with !unset)",
                         exclusive[i][0], exclusive[i][1]);
    if (settings->poisson && settings->rate == 0 && !settings->slo)
        problems_add(
            problems, load_place(settings, "arrivals"),
            "'arrivals' has no effect on a closed loop, which sends when an answer comes; add 'rate' or 'slo'");
}

static void check_warmup(const struct load_settings *settings, struct problems *problems)
{
    if (node_get(settings->typed, "warmup_limit") && settings->warmup_limit_s == 0)
        problems_add(problems, load_place(settings, "warmup_limit"),
                     "warmup_limit is only for `warmup: auto`; set that, or remove the key");
    if (settings->warmup_limit_s > 0 && tool_honours(settings->tool, "warmup") && !tool_honours(settings->tool, "path"))
        problems_add(problems, load_place(settings, "warmup"),
                     "%s has no one rate that `warmup: auto` could watch; give a duration such as 5s",
                     settings->tool->name);
}

static void check_flags(const struct load_settings *settings, struct problems *problems)
{
    for (const struct tool_flag *row = settings->tool->flags; row && row->flag; row++) {
        int index = load_argument_index(settings, row->flag);
        if (index < 0)
            continue;
        struct place place = settings->args->items[index]->place;
        if (row->key)
            problems_add(problems, place, "perfexp sets %s's %s itself; use '%s' in its place", settings->tool->name,
                         row->flag, row->key);
        else
            problems_add(problems, place, "perfexp cannot read the results of %s with %s; remove it",
                         settings->tool->name, row->flag);
    }
}

static void check_clients(const struct load_settings *settings, size_t client_count, struct problems *problems)
{
    const struct tool *tool = settings->tool;
    int64_t clients = client_count ? (int64_t)client_count : 1, least = settings->connections / clients;
    if (clients > 1 && !tool->merges)
        problems_add(problems, load_place(settings, "tool"),
                     "%s gives percentiles but no histogram, so the results of %zu clients cannot be merged; use one "
                     "client, perfexp-load or h2load",
                     tool->name, client_count);
    if (!tool_honours(tool, "connections"))
        return;
    if (least == 0)
        problems_add(problems, load_place(settings, "connections"),
                     "%zu clients cannot share %" PRId64 " connection%s; raise load.connections", client_count,
                     settings->connections, text_plural((size_t)settings->connections));
    else if (settings->threads > least)
        problems_add(problems, load_place(settings, "threads"),
                     "%" PRId64 " threads are more than a client's %" PRId64 " connection%s; lower load.threads",
                     settings->threads, least, text_plural((size_t)least));
    else if (tool->even_threads && settings->threads && settings->connections % settings->threads != 0)
        problems_add(problems, load_place(settings, "connections"),
                     "%s would open only %" PRId64 " of %" PRId64 " connections; make them a multiple of load.threads",
                     tool->name, settings->connections / settings->threads * settings->threads, settings->connections);
    if (settings->requests && settings->requests < settings->connections)
        problems_add(problems, load_place(settings, "requests"),
                     "%" PRId64 " connections need at least as many requests; raise load.requests",
                     settings->connections);
}

void load_check(const struct matrix *matrix, const struct node *cell, const char *metric, size_t client_count,
                struct problems *problems)
{
    struct load_settings settings = load_settings_of(cell);
    check_keys(&settings, problems);
    check_exclusive_keys(&settings, problems);
    check_warmup(&settings, problems);
    check_flags(&settings, problems);
    requests_check(matrix, &settings, problems);
    load_tls_check(&settings, cell, problems);
    output_metrics_check(matrix, node_get(settings.typed, "metrics"), problems);
    check_clients(&settings, client_count, problems);
    if (text_equal(matrix->metric, "slo_rps") && !settings.slo && settings.tool != &command_tool)
        problems_add(problems, load_place(&settings, "slo"),
                     "the metric slo_rps needs a latency goal; add one, such as `slo: {p99: 1ms}`");
    if (settings.tool->check)
        settings.tool->check(&settings, &(struct tool_plan){metric, client_count}, problems);
}

double load_planned_s(const struct node *cell)
{
    struct load_settings settings = load_settings_of(cell);
    if (settings.requests || !tool_honours(settings.tool, "duration"))
        return -1;
    return settings.tool->planned_s ? settings.tool->planned_s(&settings) : settings.warmup_s + settings.duration_s;
}

double load_planned_window_s(const struct node *cell)
{
    struct load_settings settings = load_settings_of(cell);
    bool one_run = tool_honours(settings.tool, "duration") && !tool_honours(settings.tool, "tests") && !settings.slo;
    return one_run && !settings.requests ? settings.duration_s : -1;
}

double load_default_deadline_s(const struct node *cell)
{
    struct load_settings settings = load_settings_of(cell);
    double planned_s = load_planned_s(cell);
    /* Answers that are owed at the window's end are waited for. */
    if (planned_s >= 0 && settings.warmup_limit_s > 0) /* each second of it is a run of its own */
        planned_s += 3 * settings.warmup_limit_s;
    return planned_s < 0 ? 3600 : planned_s * (1 + settings.tool->overrun) + settings.timeout_s + 60;
}
