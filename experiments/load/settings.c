#include "experiments/load/settings.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/analysis/steadiness.h"
#include "experiments/load/output_metrics.h"
#include "experiments/load/requests.h"
#include "experiments/load/tls.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/redis_tests.h"
#include "server/contract/load.h"

#define BRIEF_KEY "brief" /* which no row allows, so only load_shortened sets it */

static void check_slo(const struct node *goals, struct problems *problems)
{
    for (size_t i = 0; i < goals->count; i++) {
        const char *name = goals->items[i]->key;
        double percent;
        bool percentile = name[0] == 'p' && units_parse_number(name + 1, &percent) && percent > 0 && percent < 100;
        if (!percentile && !text_equal(name, "max"))
            problems_add(problems, goals->items[i]->key_place,
                         "'%s' is not a latency goal; name a percentile, such as p99 or p99.9, or max", name);
    }
}

static const struct schema word = {.type = SCHEMA_TEXT};
static const struct schema goal = {.type = SCHEMA_DURATION, .min = 1e-6, .max = 3600};
static const struct schema test = {.type = SCHEMA_TEXT, .check = redis_test_check};

static const struct schema thread_forms[] = {
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"auto", NULL}},
    {.type = SCHEMA_INTEGER, .min = 1, .max = LOAD_MAX_THREADS},
    {0},
};

static const struct schema warmup_forms[] = {
    {.type = SCHEMA_DURATION, .min = 0, .max = 86400},
    {.type = SCHEMA_CHOICE, .choices = (const char *const[]){"auto", NULL}},
    {0},
};

const struct schema load_rows[] = {
    {"tool", SCHEMA_CHOICE, "The load generator.", "perfexp-load", .choices = tool_names},
    {"command", SCHEMA_TEXT,
     .help = "In place of a tool: a shell command, whose numbers `metrics` or its lines `METRIC name value` give."},
    {"metrics", SCHEMA_NAMED, "Numbers to take from the command's output, by name.", .each = &output_metric_row},
    {"connections", SCHEMA_INTEGER, "Connections, over all clients.", "64", .min = 1, .max = LOAD_MAX_CONNECTIONS},
    {"threads", SCHEMA_EITHER, "Threads on each client; auto is one for each CPU.", "auto", .rows = thread_forms},
    {"cpus", SCHEMA_CPUS, .help = "The CPUs that the load runs on."},
    {"pin", SCHEMA_SWITCH, "Keep each thread on one CPU.", .fallback = "off"},
    {"backend", SCHEMA_CHOICE, "The event loop of perfexp-load.", "auto",
     .choices = (const char *const[]){"auto", "epoll", "io_uring", NULL}},
    {"pipeline", SCHEMA_INTEGER, "Requests in flight on each connection.", "1", .min = 1, .max = LOAD_MAX_PIPELINE},
    {"rate", SCHEMA_INTEGER, "Requests a second over all clients, each timed from when it was due.", .min = 1,
     .max = 1e9},
    {"slo", SCHEMA_NAMED, "Latency goals, such as {p99: 1ms}; slo_rps is the highest rate that meets them.",
     .each = &goal, .check = check_slo},
    {"arrivals", SCHEMA_CHOICE, "With rate or slo: whether requests fall due at even intervals, or at random.", "even",
     .choices = (const char *const[]){"even", "poisson", NULL}},
    {"requests_per_connection", SCHEMA_INTEGER, "Replace each connection after this many requests.", .min = 1,
     .max = 1e15},
    {"scheme", SCHEMA_CHOICE, "https for TLS, which is the default if perfexp-server has `tls: on`.", "http",
     .choices = (const char *const[]){"http", "https", NULL}},
    {"tls", SCHEMA_MAP, "With https: what the load offers and accepts.", .rows = load_tls_rows},
    REQUEST_ROWS,
    {"mix", SCHEMA_NAMED, "Several kinds of request by name, each with a weight and metrics of its own.",
     .each = &request_entry_row, .check = request_check_mix},
    {"tests", SCHEMA_LIST, "The tests of redis-benchmark; by default its twenty.", .each = &test},
    {"warmup", SCHEMA_EITHER, "Load before the measured window; auto lasts until the rate is steady.", "2s",
     .rows = warmup_forms},
    {"warmup_limit", SCHEMA_DURATION, "The most load that `warmup: auto` may send.", "60s", .min = STEADINESS_FEWEST,
     .max = 86400},
    {"duration", SCHEMA_DURATION, "The measured window; for redis-benchmark, of each test.", "10s", .min = 0.001,
     .max = 7 * 86400},
    {"requests", SCHEMA_INTEGER, "In place of a duration: how many requests to send.", .min = 1, .max = INT32_MAX},
    {"timeout", SCHEMA_DURATION, "How long an answer may take; by default the tool's own limit.", .min = 0.001,
     .max = 3600},
    {"args", SCHEMA_LIST, "More words for the tool's command line.", .each = &word},
    {"build", SCHEMA_EITHER, "How the tool is built, with the keys of `build`.", .rows = build_forms},
    {0},
};

struct load_settings load_settings_of(const struct node *cell)
{
    const struct node *load = node_get(cell, "load");
    const struct tool *tool = tool_of(load);
    const struct node *body = node_get(load, "body");
    bool automatic = text_equal(node_text(load, "warmup", NULL), "auto");
    struct role server = role_of_server(cell);
    return (struct load_settings){
        .typed = load,
        .tool = tool,
        .own_server = role_is_perfexp_server(&server),
        .https = server.speaks_tls,
        .brief = node_get(load, BRIEF_KEY) != NULL,
        .connections = node_integer(load, "connections", 64),
        .requests = node_integer(load, "requests", 0),
        .rate = (double)node_integer(load, "rate", 0),
        .threads = node_integer(load, "threads", 0),
        .pipeline = node_integer(load, "pipeline", 1),
        .warmup_s = automatic ? STEADINESS_FEWEST : node_seconds(load, "warmup", tool_honours(tool, "warmup") ? 2 : 0),
        .warmup_limit_s = automatic ? node_seconds(load, "warmup_limit", 60) : 0,
        .duration_s = node_seconds(load, "duration", 10),
        .timeout_s = node_seconds(load, "timeout", 0),
        .requests_per_connection = node_integer(load, "requests_per_connection", 0),
        .poisson = text_equal(node_text(load, "arrivals", NULL), "poisson"),
        .pin = node_switch(load, "pin", false),
        .method = node_text(load, "method", body ? "POST" : "GET"),
        .path = node_count(node_get(load, "path")) ? "/" : node_text(load, "path", "/json"),
        .body = body,
        .cpus = node_text(load, "cpus", NULL),
        .backend = node_text(load, "backend", NULL),
        .headers = node_get(load, "headers"),
        .tests = node_get(load, "tests"),
        .mix = node_get(load, "mix"),
        .slo = node_get(load, "slo"),
        .args = node_get(load, "args"),
    };
}

const struct node *load_shortened(struct arena *arena, const struct node *cell)
{
    struct load_settings settings = load_settings_of(cell);
    if (!tool_honours(settings.tool, "duration"))
        return cell;
    struct node *copy = node_new(arena, NODE_MAP, cell->place), *load = node_new(arena, NODE_MAP, cell->place);
    for (size_t i = 0; i < cell->count; i++)
        if (cell->items[i] != settings.typed)
            node_add(arena, copy, cell->items[i]->key, node_copy(arena, cell->items[i]));
    node_add(arena, copy, "load", load);
    const char *const brief[][2] = {
        {BRIEF_KEY, "yes"},
        {"warmup", "0"},
        {"requests", "0"},
        {"duration", arena_printf(arena, "%.3fs", fmin(settings.duration_s, settings.tool->brief_s))},
    };
    for (size_t i = 0; i < COUNT_OF(brief); i++)
        node_add(arena, load, brief[i][0], node_scalar(arena, brief[i][1], cell->place));
    for (size_t i = 0; i < node_count(settings.typed); i++)
        if (!node_get(load, settings.typed->items[i]->key))
            node_add(arena, load, settings.typed->items[i]->key, node_copy(arena, settings.typed->items[i]));
    return copy;
}

struct place load_place(const struct load_settings *settings, const char *key)
{
    const struct node *node = node_get(settings->typed, key);
    if (node)
        return node->key_place;
    return settings->typed ? settings->typed->key_place : (struct place){"the default load", 0, 0};
}

int load_argument_index(const struct load_settings *settings, const char *flag)
{
    size_t length = strlen(flag);
    for (size_t i = 0; i < node_count(settings->args); i++) {
        const char *argument = settings->args->items[i]->text;
        bool short_flag = length == 2;
        if (text_starts(argument, flag) && (short_flag || argument[length] == '\0' || argument[length] == '='))
            return (int)i;
    }
    return -1;
}

void load_check_whole_seconds(const struct load_settings *settings, struct problems *problems)
{
    static const char *const times[] = {"duration", "timeout"};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        double seconds = node_seconds(settings->typed, times[i], 0);
        if (fabs(seconds - round(seconds)) > 1e-9)
            problems_add(problems, load_place(settings, times[i]), "%s counts in whole seconds; make the %s %.0fs",
                         settings->tool->name, times[i], ceil(seconds));
    }
}
