/* Grafana's k6. It runs k6_script.js, which sends the load's request or calls the user's own script. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "base/text.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/load/tools/summary.h"

#define SCRIPT_FILE ".perfexp-k6.js"
#define LABEL "perfexp-k6 "

extern const struct embedded_file load_files[];

bool k6_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err)
{
    static const char *const errors[][2] = {{LABEL "failed:", "failed requests"},
                                            {LABEL "failed_checks:", "failed checks"},
                                            {LABEL "exceptions:", "exceptions in the script"},
                                            {LABEL "dropped:", "iterations that found no connection free"}};
    *reading = (struct reading){.counted = true};
    double elapsed_ms, number;
    if (!summary_number(out, LABEL "answered:", &reading->requests) ||
        !summary_number(out, LABEL "elapsed_ms:", &elapsed_ms) || elapsed_ms < 1)
        return error_set(err, "its output lacks a count of requests or their time");
    reading->rps = reading->requests * 1e3 / elapsed_ms;
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (!summary_number(out, errors[i][0], &number))
            return error_set(err, "its output lacks a count of %s", errors[i][1]);
        reading_add_errors(arena, reading, errors[i][1], number);
        if (i == 0)
            reading->window_requests = reading->requests + number;
    }
    if (summary_number(out, LABEL "mean_us:", &number))
        reading_set(arena, reading, "mean_us", number);
    for (const struct histogram_metric *row = histogram_metrics; row->name; row++)
        if (summary_number(out, arena_printf(arena, LABEL "%s:", row->name), &number))
            reading_set(arena, reading, row->name, number);
    return true;
}

/* The word of `args` that names the user's script, or NULL. */
static const struct node *user_script(const struct load_settings *settings)
{
    for (size_t i = 0; i < node_count(settings->args); i++) {
        const char *word = settings->args->items[i]->text;
        if (*word != '-' && (text_ends(word, ".js") || text_ends(word, ".mjs") || text_ends(word, ".ts")))
            return settings->args->items[i];
    }
    return NULL;
}

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    (void)plan;
    static const char *const of_request[] = {"method", "path", "headers", "body", "timeout"};
    for (size_t i = 0; user_script(settings) && i < COUNT_OF(of_request); i++)
        if (node_get(settings->typed, of_request[i]))
            problems_add(problems, load_place(settings, of_request[i]),
                         "your script makes k6's requests, so '%s' would have no effect; remove the key",
                         of_request[i]);
    if (settings->rate > 0 && settings->requests)
        problems_add(problems, load_place(settings, "requests"),
                     "k6 keeps a rate only for a duration; use 'duration' in place of 'requests'");
    if (settings->duration_s < 1)
        problems_add(problems, load_place(settings, "duration"), "k6 runs for a second at least; raise load.duration");
}

static void add_json(struct buffer *out, json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    buffer_add_text(out, text ? text : "null");
    free(text);
    json_decref(value);
}

static json_t *describe(const struct job *job, const struct job_client *client, const struct phase *phase)
{
    const struct load_settings *settings = &job->settings;
    json_t *plain = json_object(), *secret = json_object();
    for (size_t i = 0; i < node_count(settings->headers); i++) {
        const struct node *header = settings->headers->items[i];
        const char *variable = node_text(header, "secret", NULL);
        json_object_set_new(variable ? secret : plain, header->key, json_string(variable ? variable : header->text));
    }
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:s, s:s, s:s?, s:o, s:o}", "connections",
                     (json_int_t)client->connections, "requests", (json_int_t)phase->requests, "rate",
                     (json_int_t)client->rate, "duration_ms", (json_int_t)round(fmax(phase->duration_s, 1) * 1e3),
                     "timeout_ms", (json_int_t)ceil(settings->timeout_s * 1e3), "method", settings->method, "url",
                     job->url, "body_file", settings->body ? "./" BODY_FILE : NULL, "headers", plain, "secret_headers",
                     secret);
}

static const char *script_text(const struct job *job, const struct job_client *client, const struct phase *phase)
{
    const struct node *script = user_script(&job->settings);
    struct buffer text = {0};
    if (script) {
        const char *path = client_expand(job, client, script->text);
        buffer_add_text(&text, "import * as script from ");
        add_json(&text, json_string(*path == '/' ? path : arena_printf(job->arena, "./%s", path)));
    } else {
        buffer_add_text(&text, "const script = null");
    }
    buffer_add_text(&text, ";\nconst load = ");
    add_json(&text, describe(job, client, phase));
    buffer_printf(&text, ";\n%s", embedded_text(load_files, "experiments/load/tools/k6_script.js"));
    return buffer_finish(&text, job->arena);
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    const struct node *args = job->settings.args, *script = user_script(&job->settings);
    client_word(client, "%s", client->program);
    client_word(client, "run");
    client_word(client, "--quiet");
    client_word(client, "--no-color");
    client_word(client, "--no-usage-report");
    client_word(client, "--address="); /* of its control port */
    for (size_t i = 0; i < node_count(args); i++)
        if (!script || args->items[i] != script)
            client_word(client, "%s", client_expand(job, client, args->items[i]->text));
    client_word(client, "./" SCRIPT_FILE);
    return client_place(job, client, SCRIPT_FILE, script_text(job, client, phase), err);
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)phase;
    return job_exited_well(job, client, err) && k6_parse(job->arena, client->run->out, &client->reading, err);
}

const struct tool k6_tool = {
    .name = "k6",
    .version_flag = "version",
    .how_to_get = "install it there from Grafana's packages or from conda-forge, as setup_client.commands can",
    .keys = (const char *const[]){"connections", "rate", "method", "path", "headers", "body", "warmup", "duration",
                                  "requests", "timeout", "args", NULL},
    .flags = (const struct tool_flag[]){{"-u", "load.connections"},
                                        {"--vus", "load.connections"},
                                        {"-d", "load.duration"},
                                        {"--duration", "load.duration"},
                                        {"-i", "load.requests"},
                                        {"--iterations", "load.requests"},
                                        {"--rps", "load.rate"},
                                        {"-s", NULL},
                                        {"--stage", NULL},
                                        {"--no-summary", NULL},
                                        {"--no-thresholds", NULL},
                                        {"--summary-trend-stats", NULL},
                                        {"--system-tags", NULL},
                                        {0}},
    .hides_unserved = true,
    .check = check,
    .brief_s = 1,
    .write = write_command,
    .read = read_run,
};
