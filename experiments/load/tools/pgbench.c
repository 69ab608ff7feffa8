/* PostgreSQL's pgbench. A request is a transaction. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/load/tools/request_log.h"
#include "experiments/load/tools/summary.h"

bool pgbench_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err)
{
    *reading = (struct reading){.counted = true};
    double failed = 0, skipped = 0;
    /* Before version 14 there are two rates, and the last leaves out the time to connect. With no transaction, none. */
    if (!summary_number(out, "number of transactions actually processed:", &reading->requests) ||
        (!summary_number(out, "tps =", &reading->rps) && reading->requests > 0))
        return error_set(err, "its output lacks a count of transactions or their rate");
    summary_number(out, "number of failed transactions:", &failed);
    summary_number(out, "number of transactions skipped:", &skipped);
    reading->window_requests = reading->requests + failed;
    reading_add_errors(arena, reading, "serialization or deadlock failures", failed);
    reading_add_errors(arena, reading, "skipped as too late", skipped);
    return true;
}

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    (void)plan;
    load_check_whole_seconds(settings, problems);
    if (settings->requests % settings->connections != 0)
        problems_add(problems, load_place(settings, "requests"),
                     "pgbench gives each connection the same number of transactions; make load.requests a multiple "
                     "of %" PRId64,
                     settings->connections);
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)err;
    const struct load_settings *settings = &job->settings;
    client_word(client, "%s", client->program);
    client_word(client, "--host=%s", job->request->address);
    client_word(client, "--port=%d", job->request->port);
    client_word(client, "--client=%" PRId64, client->connections);
    client_word(client, "--jobs=%" PRId64, client->threads);
    client_word(client, "--no-vacuum"); /* which would be inside the window */
    if (phase->requests)
        client_word(client, "--transactions=%" PRId64, phase->requests / settings->connections);
    else
        client_word(client, "--time=%.0f", ceil(phase->duration_s - 1e-9));
    if (client->rate > 0)
        client_word(client, "--rate=%.6f", client->rate);
    if (phase->measured) {
        client_word(client, "--log");
        client_word(client, "--log-prefix=" REQUEST_LOG);
    }
    client_arguments(job, client);
    return true;
}

static bool prove_connections(struct job *job, const struct job_client *client, struct error *err)
{
    double found = 0;
    if (!summary_number(client->run->out, "number of clients:", &found) || found != (double)client->connections)
        return error_set(err, "it ran with %.0f connections, not %" PRId64, found, client->connections);
    const char *count = arena_printf(job->arena, "%" PRId64, client->connections);
    job_evidence(job, client, "connections", count, count);
    return true;
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    /* Its last words say only that the run was aborted, and its first why. */
    const char *why = strstr(client->run->errors, " aborted ");
    if (why && client->run->end.state == PROCESS_EXITED)
        return error_set(err, "a connection%.*s", (int)strcspn(why, "\n"), why);
    if (!job_exited_well(job, client, err) || !pgbench_parse(job->arena, client->run->out, &client->reading, err))
        return false;
    if (phase->measured && !prove_connections(job, client, err))
        return false;
    /* In place of its time, a transaction that did not succeed has a word. */
    return !phase->measured || client->reading.requests == 0 || request_log_read(job, client, "$3 ~ /^[0-9]+$/", err);
}

const struct tool pgbench_tool = {
    .name = "pgbench",
    .version_flag = "--version",
    .keys = (const char *const[]){"connections", "threads", "rate", "warmup", "duration", "requests", "args", NULL},
    .flags = (const struct tool_flag[]){{"-c", "load.connections"},
                                        {"--client", "load.connections"},
                                        {"-j", "load.threads"},
                                        {"--jobs", "load.threads"},
                                        {"-T", "load.duration"},
                                        {"--time", "load.duration"},
                                        {"-t", "load.requests"},
                                        {"--transactions", "load.requests"},
                                        {"-R", "load.rate"},
                                        {"--rate", "load.rate"},
                                        {"-p", "server.port"},
                                        {"--port", "server.port"},
                                        {"-h", "testbed"},
                                        {"--host", "testbed"},
                                        {"-i", NULL},
                                        {"--initialize", NULL},
                                        {"-l", NULL},
                                        {"--log", NULL},
                                        {"--log-prefix", NULL},
                                        {"--aggregate-interval", NULL},
                                        {"--sampling-rate", NULL},
                                        {0}},
    .merges = true,
    .check = check,
    .brief_s = 1,
    .overrun = 1, /* it ends the transactions that it has begun */
    .write = write_command,
    .read = read_run,
};
