/* h2load. It prints no percentiles, so its log of requests is turned into a histogram on the client.
 *
 * Its own --warm-up-time is not used: it does not report the connections that it loses meanwhile, and never reopens
 * them. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/load/tls.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/load/tools/request_log.h"

/* The number before LABEL among WORDS, as in "2000 succeeded". */
static bool labelled(char **words, const char *label, double *value)
{
    for (size_t i = 0; words[i] && words[i + 1]; i++)
        if (text_equal(words[i + 1], label))
            return units_parse_number(words[i], value) && *value >= 0;
    return false;
}

/* "time for request: MIN MAX MEAN ...", or since 1.69 "request : MIN MAX MEDIAN P95 P99 MEAN ..." */
static void parse_times(struct arena *arena, const char *line, struct reading *reading)
{
    static const char *const old[] = {"min_us", "max_us", "mean_us", NULL};
    static const char *const new[] = {"min_us", "max_us", "p50_us", "", "p99_us", "mean_us", NULL};
    const char *const *name = text_starts(line, "time") ? old : new;
    for (char **word = text_split(arena, strchr(line, ':') + 1, " \t\r", NULL); *word && *name; word++, name++)
        if (**name)
            reading_set_latency(arena, reading, *name, *word);
}

bool h2load_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err)
{
    *reading = (struct reading){0};
    if (strstr(out, "Process Request Failure"))
        return error_set(err, "it lost connections, which it does not reopen ('Process Request Failure'); let the "
                              "server keep them, as nginx does with a high keepalive_requests");
    bool has_rate = false, has_counts = false;
    double failed = 0, redirects = 0;
    for (char **line = text_split(arena, out, "\n", NULL); *line; line++) {
        char **words = text_split(arena, *line, " \t\r,", NULL);
        if (text_starts(*line, "finished in "))
            has_rate = labelled(words, "req/s", &reading->rps);
        else if (text_starts(*line, "requests: "))
            has_counts = labelled(words, "succeeded", &reading->requests) && labelled(words, "failed", &failed);
        else if (text_starts(*line, "status codes: "))
            labelled(words, "3xx", &redirects);
        else if (text_starts(*line, "time for request: ") || (text_starts(*line, "request ") && strchr(*line, ':')))
            parse_times(arena, *line, reading);
    }
    if (!has_rate || !has_counts)
        return error_set(err, "its output lacks a count of requests or their rate");
    reading->counted = true;
    reading->window_requests = reading->requests + failed;
    reading_add_errors(arena, reading, "failed or with a status above 399", failed);
    redirects = fmin(redirects, reading->requests); /* which it counts as successes */
    if (redirects > 0)
        reading->rps *= 1 - redirects / reading->requests;
    reading->requests -= redirects;
    reading_add_errors(arena, reading, "redirects", redirects);
    return true;
}

static bool speaks_http1(const struct load_settings *settings)
{
    return settings->own_server || load_argument_index(settings, "--h1") >= 0;
}

static bool logs_for_us(const struct load_settings *settings)
{
    return load_argument_index(settings, "--log-file") < 0;
}

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    for (size_t i = 0; i < node_count(settings->headers); i++)
        if (settings->headers->items[i]->type == NODE_MAP)
            problems_add(problems, settings->headers->items[i]->place,
                         "h2load takes headers only on its command line, where a secret would show; use perfexp-load");
    if (settings->body && settings->pipeline > 1 && speaks_http1(settings))
        problems_add(problems, load_place(settings, "pipeline"),
                     "h2load does not pipeline HTTP/1.1 requests that have a body; use perfexp-load");
    if (plan->client_count > 1 && !logs_for_us(settings))
        problems_add(problems, load_place(settings, "args"),
                     "several clients are merged from h2load's log, which perfexp then writes; remove --log-file");
}

/* Returns the URL. h2load sends the URL's host as the server's name. */
static const char *write_tls(const struct job *job, struct job_client *client)
{
    struct load_tls tls = load_tls_of(client->deployment, job->arena);
    const char *const flags[][2] = {{"ciphers", load_tls_ciphers(tls.ciphers, false, job->arena)},
                                    {"tls13-ciphers", load_tls_ciphers(tls.ciphers, true, job->arena)},
                                    {"groups", tls.groups}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i][1])
            client_word(client, "--%s=%s", flags[i][0], flags[i][1]);
    if (!tls.sni)
        return job->url;
    const char *address = job->request->address;
    client_word(client, strchr(address, ':') ? "--connect-to=[%s]:%d" : "--connect-to=%s:%d", address,
                job->request->port);
    return load_url(true, tls.sni, job->request->port, job->settings.path, job->arena);
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)err;
    const struct load_settings *settings = &job->settings;
    client_word(client, "%s", client->program);
    client_word(client, "-t%" PRId64, client->threads);
    client_word(client, "-c%" PRId64, client->connections);
    client_word(client, "-m%" PRId64, settings->pipeline);
    if (phase->requests)
        client_word(client, "-n%" PRId64, job_part(job, client, phase->requests));
    else
        client_word(client, "-D%.0fms", ceil(phase->duration_s * 1000 - 1e-6));
    if (settings->timeout_s > 0)
        client_word(client, "-N%.0fms", ceil(settings->timeout_s * 1000 - 1e-6));
    if (settings->own_server)
        client_word(client, "--h1");
    if (settings->body)
        client_word(client, "--data=" BODY_FILE);
    client_word(client, "--header=:method: %s", settings->method);
    client_plain_headers(job, client);
    if (phase->measured && logs_for_us(settings))
        client_word(client, "--log-file=" REQUEST_LOG);
    const char *url = settings->https ? write_tls(job, client) : job->url;
    client_arguments(job, client);
    client_word(client, "%s", url);
    return true;
}

/* Offered HTTP/2 in vain, it goes on with HTTP/1.1 and only mentions that. */
static bool prove_tls(struct job *job, const struct job_client *client, struct error *err)
{
    static const char *const labels[][2] = {{"TLS Protocol: TLSv", "version"},
                                            {"Cipher: ", "cipher"},
                                            {"Server Temp Key: ", "group"},
                                            {"Application protocol: ", "protocol"}};
    const struct load_settings *settings = &job->settings;
    struct node *agreed = node_new(job->arena, NODE_MAP, (struct place){0});
    for (char **line = text_split(job->arena, client->run->out, "\n", NULL); *line; line++)
        for (size_t i = 0; i < COUNT_OF(labels); i++)
            if (text_starts(*line, labels[i][0]) && !node_get(agreed, labels[i][1]))
                node_add(job->arena, agreed, labels[i][1],
                         node_scalar(job->arena, *line + strlen(labels[i][0]), agreed->place));
    bool chosen = speaks_http1(settings) || load_argument_index(settings, "--npn-list") >= 0 ||
                  load_argument_index(settings, "--alpn-list") >= 0;
    if (!chosen && !text_starts(node_text(agreed, "protocol", ""), "h2"))
        return error_set(err, "the server did not agree to HTTP/2; turn that on there, or add `args: [--h1]`");
    return load_tls_prove(job, client, agreed, err);
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    if (!job_exited_well(job, client, err) || !h2load_parse(job->arena, client->run->out, &client->reading, err))
        return false;
    if (strstr(client->run->errors, "could not connect"))
        return error_set(err, "it could not connect to %s", job->url);
    if (!phase->measured || client->reading.requests == 0)
        return true;
    if (job->settings.https && !prove_tls(job, client, err))
        return false;
    /* With a duration it divides by the time that was asked for, and its timer is good to a millisecond. */
    if (client->reading.requests < 0.1 * client->reading.rps)
        job_warn(job, "The run is too short for h2load's clock, as it took under 100 ms; raise load.%s.",
                 phase->requests ? "requests" : "duration");
    return !logs_for_us(&job->settings) || request_log_read(job, client, "$2 >= 200 && $2 < 300", err);
}

const struct tool h2load_tool = {
    .name = "h2load",
    .version_flag = "--version",
    .keys = (const char *const[]){"connections", "threads", "pipeline", "method", "path", "headers", "body", "warmup",
                                  "duration", "requests", "timeout", "args", "scheme", "tls", NULL},
    .tls_keys = (const char *const[]){"ciphers", "groups", "sni", "ca", "verify", NULL},
    .flags = (const struct tool_flag[]){{"-t", "load.threads"},
                                        {"--threads", "load.threads"},
                                        {"-c", "load.connections"},
                                        {"--clients", "load.connections"},
                                        {"-m", "load.pipeline"},
                                        {"--max-concurrent-streams", "load.pipeline"},
                                        {"-n", "load.requests"},
                                        {"--requests", "load.requests"},
                                        {"-D", "load.duration"},
                                        {"--duration", "load.duration"},
                                        {"-d", "load.body"},
                                        {"--data", "load.body"},
                                        {"--warm-up-time", "load.warmup"},
                                        {0}},
    .merges = true,
    .hides_unserved = true,
    .check = check,
    .brief_s = 0.5,
    .write = write_command,
    .read = read_run,
};
