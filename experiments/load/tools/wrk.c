/* wrk. What its flags cannot say goes into a Lua script, which also prints latencies in whole microseconds. */
#include "experiments/load/tools/wrk.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

#define SCRIPT_FILE ".perfexp.lua"
#define STATUS_LABEL "perfexp-status "

/* wrk has no other way to stop early. */
static const char STATUS_SCRIPT[] = "seen = 0\n"
                                    "function response(status)\n"
                                    "  print(\"" STATUS_LABEL "\" .. status)\n"
                                    "  seen = seen + 1\n"
                                    "  if seen == 8 then os.exit(0) end\n"
                                    "end\n";

const char *const wrk_tls_keys[] = {"ca", "verify", NULL};

const struct tool_flag wrk_flags[] = {
    {"-t", "load.threads"},     {"--threads", "load.threads"},
    {"-c", "load.connections"}, {"--connections", "load.connections"},
    {"-d", "load.duration"},    {"--duration", "load.duration"},
    {"-T", "load.timeout"},     {"--timeout", "load.timeout"},
    {"-R", "load.rate"},        {"--rate", "load.rate"},
    {"-D", "load.warmup"},      {"--delay-stats", "load.warmup"},
    {"--pin-cpus", "load.pin"}, {0},
};

/* The script that `args` names, or NULL. */
static const char *user_script(const struct load_settings *settings)
{
    static const char *const flags[] = {"-s", "--script"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        int index = load_argument_index(settings, flags[i]);
        if (index < 0)
            continue;
        const char *joined = settings->args->items[index]->text + strlen(flags[i]);
        if (*joined)
            return joined + (*joined == '=');
        return (size_t)index + 1 < settings->args->count ? settings->args->items[index + 1]->text : "";
    }
    return NULL;
}

/* A key that only perfexp's own script can honour, or NULL. */
static const char *scripted_key(const struct load_settings *settings)
{
    for (size_t i = 0; i < node_count(settings->headers); i++)
        if (settings->headers->items[i]->type == NODE_MAP)
            return "headers";
    if (settings->body)
        return "body";
    if (settings->pipeline > 1)
        return "pipeline";
    return text_equal(settings->method, "GET") ? NULL : "method";
}

void wrk_check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    (void)plan;
    const char *name = settings->tool->name, *key = scripted_key(settings);
    load_check_whole_seconds(settings, problems);
    if (key && user_script(settings))
        problems_add(problems, load_place(settings, key),
                     "%s runs one script, and '%s' needs perfexp's own; remove the key and do that in yours", name,
                     key);
    if (text_equal(settings->method, "HEAD"))
        problems_add(problems, load_place(settings, "method"),
                     "%s waits for a body after the answer to HEAD; use perfexp-load", name);
}

/* Methods and header names are tokens, and secrets are variables' names, so none needs escaping. */
static const char *script_of(const struct job *job)
{
    const struct load_settings *settings = &job->settings;
    struct buffer lua = {0};
    buffer_printf(&lua, "wrk.method = \"%s\"\n", settings->method);
    if (settings->body)
        buffer_add_text(&lua, "wrk.body = assert(io.open(\"" BODY_FILE "\", \"rb\")):read(\"*a\")\n");
    for (size_t i = 0; i < node_count(settings->headers); i++) {
        const struct node *header = settings->headers->items[i];
        if (header->type == NODE_MAP)
            buffer_printf(&lua, "wrk.headers[\"%s\"] = assert(os.getenv(\"%s\"))\n", header->key,
                          node_text(header, "secret", ""));
    }
    if (settings->pipeline > 1)
        buffer_printf(&lua,
                      "function init() batch = string.rep(wrk.format(), %" PRId64 ") end\n"
                      "function request() return batch end\n",
                      settings->pipeline);
    buffer_add_text(&lua,
                    "function done(summary, latency)\n"
                    "  local function say(name, value) print(\"" WRK_EXACT_LABEL "\", name, value) end\n"
                    "  say(\"mean_us\", latency.mean) say(\"min_us\", latency.min) say(\"max_us\", latency.max)\n");
    for (const struct histogram_metric *row = histogram_metrics; row->name; row++)
        if (row->percent > 0 && row->percent < 100)
            buffer_printf(&lua, "  say(\"%s\", latency:percentile(%g))\n", row->name, row->percent);
    buffer_add_text(&lua, "end\n");
    return buffer_finish(&lua, job->arena);
}

bool wrk_write(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    const struct load_settings *settings = &job->settings;
    client_word(client, "-t%" PRId64, client->threads);
    client_word(client, "-c%" PRId64, client->connections);
    client_word(client, "-d%.0fs", ceil(phase->duration_s - 1e-9));
    if (settings->timeout_s > 0)
        client_word(client, "--timeout=%.0fs", settings->timeout_s);
    client_word(client, "--latency");
    client_plain_headers(job, client);
    if (!user_script(settings))
        client_word(client, "--script=" SCRIPT_FILE);
    /* The URL comes before `args`, since words after "--" go to the script. */
    client_word(client, "%s", job->url);
    client_arguments(job, client);
    return user_script(settings) || client_place(job, client, SCRIPT_FILE, script_of(job), err);
}

bool wrk_look(struct job *job, struct error *err)
{
    struct job_client *client = &job->clients[0];
    if (job->settings.own_server || user_script(&job->settings))
        return true;
    client->compound = false;
    client_word(client, "%s", client->program);
    buffer_printf(&client->command, " -t1 -c1 -d1s --script=" SCRIPT_FILE "%s", client->rate > 0 ? " -R1000" : "");
    client_plain_headers(job, client);
    client_word(client, "%s", job->url);
    client_arguments(job, client);
    if (!client_place(job, client, SCRIPT_FILE, arena_printf(job->arena, "%s%s", script_of(job), STATUS_SCRIPT), err) ||
        !job_run(job, &(struct phase){0}, err))
        return false;
    size_t replies = 0, redirects = 0;
    const char *status = "";
    for (char **line = text_split(job->arena, client->run->out, "\n", NULL); *line; line++) {
        replies += text_starts(*line, STATUS_LABEL);
        if (text_starts(*line, STATUS_LABEL "3")) {
            status = *line + strlen(STATUS_LABEL);
            redirects++;
        }
    }
    return (double)redirects <= job->request->max_errors * (double)replies ||
           error_set(err,
                     "%zu of the first %zu replies from %s had the status %s, which %s would count as a right answer; "
                     "set load.path to where it leads, or use perfexp-load with `expect_status: %s`",
                     redirects, replies, job->url, status, job->settings.tool->name, status);
}

/* A script that does not load is only a line "FILE: CAUSE" on stderr, and the run goes on without it. */
static bool check_script_loaded(const struct job *job, const struct job_client *client, struct error *err)
{
    const char *script = user_script(&job->settings);
    const char *prefix = arena_printf(job->arena, "%s: ", script ? client_expand(job, client, script) : SCRIPT_FILE);
    for (char **line = text_split(job->arena, client->run->errors, "\n", NULL); *line; line++)
        if (text_starts(*line, prefix))
            return error_set(err, "it ran without its script: %s", *line + strlen(prefix));
    return true;
}

bool wrk_read_report(struct job *job, struct job_client *client, struct wrk_report *report, struct error *err)
{
    if (!job_exited_well(job, client, err) || !check_script_loaded(job, client, err) ||
        !wrk_parse(job->arena, client->run->out, report, err))
        return false;
    client->reading = report->reading;
    return true;
}

bool wrk_read(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    struct wrk_report report;
    if (!wrk_read_report(job, client, &report, err))
        return false;
    if (phase->measured && report.timeouts > 0)
        job_warn(job,
                 "%s left answers slower than its timeout out of the latencies, so those are too low; raise "
                 "load.timeout.",
                 job->settings.tool->name);
    return true;
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    client_word(client, "%s", client->program);
    return wrk_write(job, client, phase, err);
}

const struct tool wrk_tool = {
    .name = "wrk",
    .version_flag = "--version",
    .how_to_get = "install the package wrk, or add `setup_client: {packages: [wrk]}`",
    .keys = (const char *const[]){WRK_KEYS, NULL},
    .tls_keys = wrk_tls_keys,
    .flags = wrk_flags,
    .even_threads = true,
    .hides_unserved = true,
    .check = wrk_check,
    .brief_s = 1,
    .look = wrk_look,
    .write = write_command,
    .read = wrk_read,
};
