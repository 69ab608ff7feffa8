/* perfexp-load, by server/contract/load.h. */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/load/requests.h"
#include "experiments/load/tls.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"
#include "server/contract/load.h"

#define JSON_ANSWER "{\"message\":\"Hello, World!\"}"

static bool parse_counts(struct arena *arena, json_t *json, struct reading *reading)
{
    double errors;
    if (json_unpack(json, "{sF sF sF}", "requests", &reading->requests, "errors", &errors, "rps", &reading->rps) != 0)
        return false;
    const char *kind, *first = json_string_value(json_object_get(json, "first_error"));
    json_t *count;
    json_object_foreach(json_object_get(json, "errors_by_kind"), kind, count)
        reading_add_errors(arena, reading, kind, json_number_value(count));
    if (first && reading->error_kinds)
        reading->error_kinds = arena_printf(arena, "%s, the first being %s", reading->error_kinds, first);
    reading->errors = errors;
    reading->timeouts = json_number_value(json_object_get(json_object_get(json, "errors_by_kind"), "timeout"));
    reading->counted = true;
    return reading->requests >= 0 && errors >= 0 && reading->rps >= 0;
}

static void parse_series(struct arena *arena, json_t *json, struct reading *reading)
{
    static const char *const names[] = {"rps", "errors", "p50_us", "p99_us"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        json_t *list = json_object_get(json, arena_printf(arena, "%s_by_second", names[i]));
        struct store_series series = {.metric = names[i], .count = json_array_size(list)};
        series.values = ARENA_NEW(arena, double, series.count);
        for (size_t second = 0; second < series.count; second++) {
            json_t *value = json_array_get(list, second);
            series.values[second] = json_is_number(value) ? json_number_value(value) : NAN;
        }
        *ARENA_PUSH(arena, reading->series, reading->series_count) = series;
    }
}

static const char *parse_search(struct arena *arena, json_t *steps)
{
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(steps); i++) {
        double rate, rps, p50, p99;
        int met;
        if (json_unpack(json_array_get(steps, i), "{sF sF sF sF sb}", "rate", &rate, "rps", &rps, "p50_us", &p50,
                        "p99_us", &p99, "met", &met) == 0)
            buffer_printf(&text, ARTEFACT_SEARCH_LINE, rate, rps, p50, p99, met);
    }
    return buffer_finish(&text, arena);
}

static struct node *parse_texts(struct arena *arena, json_t *object)
{
    struct node *texts = node_new(arena, NODE_MAP, (struct place){0});
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
    {
        const char *text = arena_text(arena, json_is_string(value) ? json_string_value(value) : "");
        node_add(arena, texts, arena_text(arena, name), node_scalar(arena, text, texts->place));
    }
    return texts;
}

static bool parse_histogram(struct arena *arena, json_t *json, struct reading *reading)
{
    const char *text = json_string_value(json_object_get(json, "histogram"));
    reading->histogram = ARENA_NEW(arena, struct histogram, 1);
    return text && histogram_parse(text, reading->histogram);
}

static bool parse_parts(struct arena *arena, json_t *json, struct reading *reading)
{
    static const char *const times[] = {"connect", "handshake"};
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(json, "mix"), name, value)
    {
        struct reading *entry = reading_part(arena, reading, arena_printf(arena, "%s.", name));
        if (!parse_counts(arena, value, entry) || !parse_histogram(arena, value, entry))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if ((value = json_object_get(json, times[i])) &&
            !parse_histogram(arena, value, reading_part(arena, reading, arena_printf(arena, "%s_", times[i]))))
            return false;
    return true;
}

static bool parse_report(struct arena *arena, json_t *json, struct perfexp_load_report *report)
{
    struct reading *reading = &report->reading;
    const char *failure = json_string_value(json_object_get(json, "failure"));
    report->failure = failure ? arena_text(arena, failure) : NULL;
    report->busiest_thread_share = json_number_value(json_object_get(json, "busiest_thread_share"));

    report->settings = parse_texts(arena, json_object_get(json, "settings"));
    report->tls = parse_texts(arena, json_object_get(json, "tls"));

    if (!json_object_get(json, "slo_steps")) /* whose seconds are those of one step, and not of the window */
        parse_series(arena, json, reading);
    report->search = parse_search(arena, json_object_get(json, "slo_steps"));
    static const char *const others[] = {"slo_rps",         "resent", "reconnects", "handshakes", "resumed_handshakes",
                                         "handshakes_per_s"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (json_is_number(json_object_get(json, others[i])))
            reading_set(arena, reading, others[i], json_number_value(json_object_get(json, others[i])));

    return (parse_histogram(arena, json, reading) || failure) && parse_counts(arena, json, reading) &&
           parse_parts(arena, json, reading);
}

bool perfexp_load_parse(struct arena *arena, const char *line, struct perfexp_load_report *report, struct error *err)
{
    *report = (struct perfexp_load_report){0};
    json_t *json = json_loads(line, 0, NULL);
    bool ok = json && parse_report(arena, json, report);
    json_decref(json);
    return ok || error_set(err, "it printed no result that perfexp can read");
}

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    (void)plan;
    if (settings->slo && settings->slo->count == 0)
        problems_add(problems, settings->slo->place, "slo names no goal; give one, such as {p99: 1ms}");
}

static double planned_s(const struct load_settings *settings)
{
    return (settings->warmup_s + settings->duration_s) * (settings->slo ? 1 + LOAD_SLO_STEPS : 1);
}

/* The keys that REQUEST has itself. ENTRY is its name, or NULL if it is `load`. */
static void write_keys(const struct job *job, struct job_client *client, const struct node *request, const char *entry)
{
    const struct node *headers = node_get(request, "headers"), *path = node_get(request, "path");
    if (node_count(path))
        client_word(client, "--path-file=%s", requests_file(job, client, entry, "path"));
    else if (path && entry)
        client_word(client, "--path=%s", path->text);
    if (node_get(request, "body"))
        client_word(client, "--body-file=%s", entry ? requests_file(job, client, entry, "body") : BODY_FILE);
    for (size_t i = 0; i < node_count(headers); i++) {
        const struct node *header = headers->items[i];
        if (header->type == NODE_MAP)
            client_word(client, "--secret-header=%s=%s", header->key, node_text(header, "secret", ""));
        else
            client_word(client, "--header=%s: %s", header->key, header->text);
    }
    if (node_get(request, "expect"))
        client_word(client, "--expect=%s", node_text(request, "expect", ""));
    if (node_get(request, "expect_status"))
        client_word(client, "--expect-status=%" PRId64, node_integer(request, "expect_status", 0));
}

/* What follows from the keys of REQUEST together with those of `load`. */
static void write_defaults(const struct load_settings *settings, struct job_client *client, const struct node *request)
{
    const struct node *load = settings->typed;
    const char *method =
        node_text(request, "method", node_text(load, "method", node_get(request, "body") ? "POST" : settings->method));
    const struct node *path = node_get(request, "path");
    bool known_answer =
        settings->own_server && text_equal(method, "GET") && text_equal(path ? path->text : settings->path, "/json");
    client_word(client, "--method=%s", method);
    if (known_answer && !node_get(request, "expect") && !node_get(load, "expect") &&
        load_argument_index(settings, "--expect") < 0)
        client_word(client, "--expect=" JSON_ANSWER);
}

static size_t step_of(const struct phase *phase)
{
    return phase->requests ? 1 : store_series_step(phase->duration_s);
}

static void write_mix(const struct job *job, struct job_client *client)
{
    for (size_t i = 0; i < node_count(job->settings.mix); i++) {
        const struct node *entry = job->settings.mix->items[i];
        if (node_number(entry, "weight", 1) == 0)
            continue;
        client_word(client, "--entry=%s", entry->key);
        client_word(client, "--weight=%s", node_text(entry, "weight", "1"));
        write_keys(job, client, entry, entry->key);
        write_defaults(&job->settings, client, entry);
    }
}

/* Each client, and each phase, leaves other things to chance. */
static void write_traffic(const struct job *job, struct job_client *client)
{
    const struct load_settings *settings = &job->settings;
    struct random random = {job->request->seed + ((uint64_t)client->index << 48) + ((uint64_t)job->phases << 40)};
    if (settings->mix || settings->poisson || node_count(node_get(settings->typed, "path")))
        client_word(client, "--seed=%" PRIu32, (uint32_t)random_next(&random));
    if (settings->requests_per_connection)
        client_word(client, "--requests-per-connection=%" PRId64, settings->requests_per_connection);
    if (settings->https) {
        struct load_tls tls = load_tls_of(client->deployment, job->arena);
        buffer_add_text(&client->command, load_tls_flags(&tls, job->arena));
    }
}

static void write_pace(const struct job *job, struct job_client *client, const struct phase *phase)
{
    const struct load_settings *settings = &job->settings;
    if (phase->requests)
        client_word(client, "--requests=%" PRId64, job_part(job, client, phase->requests));
    else
        client_word(client, "--duration=%.6fs", phase->duration_s);
    if (step_of(phase) > 1)
        client_word(client, "--step=%zus", step_of(phase));
    client_word(client, "--warmup=%.6fs", phase->warmup_s);
    if (settings->timeout_s > 0)
        client_word(client, "--timeout=%.6fs", settings->timeout_s);
    if (client->rate > 0)
        client_word(client, "--rate=%.6f", client->rate);
    bool searches = settings->slo && phase->measured && !phase->in_search;
    if (settings->poisson && (searches || client->rate > 0))
        client_word(client, "--arrivals=poisson");
    for (size_t i = 0; searches && i < settings->slo->count; i++)
        client_word(client, "--slo=%s=%s", settings->slo->items[i]->key, settings->slo->items[i]->text);
    if (searches && settings->brief)
        client_word(client, "--slo-steps=1");
    /* Only a search needs the limit: otherwise errors are judged once all clients' are added up. */
    client_word(client, "--max-errors=%.9g%%", searches ? 100 * job->request->max_errors : 100);
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)err;
    const struct load_settings *settings = &job->settings;
    client_word(client, "%s", client->program);
    client_word(client, "--threads=%" PRId64, client->threads);
    client_word(client, "--connections=%" PRId64, client->connections);
    client_word(client, "--pipeline=%" PRId64, settings->pipeline);
    if (settings->backend)
        client_word(client, "--backend=%s", settings->backend);
    if (settings->pin)
        client_word(client, "--pin");
    write_pace(job, client, phase);
    write_traffic(job, client);
    write_keys(job, client, settings->typed, NULL);
    if (!settings->mix)
        write_defaults(settings, client, settings->typed);
    if (job->gated)
        client_word(client, "--wait-signal");
    client_word(client, "--announce");
    client_word(client, "--format=json");
    client_arguments(job, client);
    write_mix(job, client);
    client_word(client, "%s", job->url);
    return true;
}

static const char *result_line(struct arena *arena, const char *out)
{
    size_t count;
    char **lines = text_split(arena, out, "\n", &count);
    while (count-- > 0)
        if (lines[count][0] == '{')
            return lines[count];
    return "";
}

static bool prove_settings(struct job *job, const struct job_client *client, const struct node *observed,
                           struct error *err)
{
    const struct load_settings *settings = &job->settings;
    const char *const wanted[][2] = {
        {"backend", settings->backend ? settings->backend : "auto"},
        {"threads", arena_printf(job->arena, "%" PRId64, client->threads)},
        {"connections", arena_printf(job->arena, "%" PRId64, client->connections)},
        {"pipeline", arena_printf(job->arena, "%" PRId64, settings->pipeline)},
        {"pin", settings->pin ? "on" : "off"},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const char *name = wanted[i][0], *value = wanted[i][1], *found = node_text(observed, name, "unknown");
        bool any = text_equal(value, "auto");
        if (!any && !text_equal(value, found))
            return error_set(err, "it ran with %s %s, not %s", name, found, value);
        job_evidence(job, client, name, any ? NULL : value, found);
    }
    return true;
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    struct perfexp_load_report report;
    bool parsed = perfexp_load_parse(job->arena, result_line(job->arena, client->run->out), &report, err);
    if (parsed && report.failure && client->run->end.state == PROCESS_EXITED)
        return error_set(err, "%s", report.failure);
    if (!job_exited_well(job, client, err) || !parsed)
        return false;
    client->reading = report.reading;
    if (!phase->measured)
        return true;
    for (size_t i = 0; i < client->reading.series_count; i++)
        client->reading.series[i].step_s = step_of(phase);
    if (*report.search)
        job_artefact(job, ARTEFACT_SEARCH, report.search);
    /* A search's window holds all its steps, and its counts are those of one. */
    client->reading.window_requests = job->settings.slo ? 0 : report.reading.requests + report.reading.errors;
    if (report.busiest_thread_share > 0.95 && client->threads < (int64_t)client->cpu_count)
        job_warn(job, "A thread of perfexp-load was always busy while its client had CPUs to spare, so the client was "
                      "the limit; raise load.threads.");
    const double *handshakes = reading_get(&report.reading, "handshakes");
    const double *resumed = reading_get(&report.reading, "resumed_handshakes");
    if (node_switch(node_get(job->settings.typed, "tls"), "resumption", false) && handshakes && resumed &&
        *handshakes > 0 && *resumed == 0)
        job_warn(job, "The server resumed no TLS session in some trials, although the load offered them.");
    return prove_settings(job, client, report.settings, err) && load_tls_prove(job, client, report.tls, err);
}

const struct tool perfexp_load_tool = {
    .name = "perfexp-load",
    .version_flag = "--version",
    .how_to_get = "remove `build: none` from the load, and perfexp builds it there",
    .keys = (const char *const[]){"connections",
                                  "threads",
                                  "pin",
                                  "backend",
                                  "pipeline",
                                  "rate",
                                  "slo",
                                  "method",
                                  "path",
                                  "headers",
                                  "body",
                                  "warmup",
                                  "duration",
                                  "requests",
                                  "timeout",
                                  "args",
                                  "scheme",
                                  "tls",
                                  "mix",
                                  "expect",
                                  "expect_status",
                                  "arrivals",
                                  "requests_per_connection",
                                  NULL},
    .tls_keys = (const char *const[]){"version", "ciphers", "groups", "sni", "resumption", "client_certificate", "ca",
                                      "verify", NULL},
    .flags = (const struct tool_flag[]){{"-t", "load.threads"},
                                        {"--threads", "load.threads"},
                                        {"-c", "load.connections"},
                                        {"--connections", "load.connections"},
                                        {"-d", "load.duration"},
                                        {"--duration", "load.duration"},
                                        {"--requests", "load.requests"},
                                        {"--warmup", "load.warmup"},
                                        {"--step", NULL},
                                        {"--pipeline", "load.pipeline"},
                                        {"--backend", "load.backend"},
                                        {"--pin", "load.pin"},
                                        {"--rate", "load.rate"},
                                        {"--slo", "load.slo"},
                                        {"--method", "load.method"},
                                        {"--entry", "load.mix"},
                                        {"--arrivals", "load.arrivals"},
                                        {"--requests-per-connection", "load.requests_per_connection"},
                                        {"--tls-version", "load.tls.version"},
                                        {"--ciphers", "load.tls.ciphers"},
                                        {"--insecure", "load.tls.verify"},
                                        {"--max-errors", "max_errors"},
                                        {"--format", NULL},
                                        {"--probe", NULL},
                                        {"--start-at", NULL},
                                        {"--wait-signal", NULL},
                                        {0}},
    .merges = true,
    .warms_up = true,
    .waits_at_gate = true,
    .opens = LOAD_START_LINE,
    .closes = LOAD_END_LINE,
    .check = check,
    .planned_s = planned_s,
    .brief_s = 0.5,
    .write = write_command,
    .read = read_run,
};
