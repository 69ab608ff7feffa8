/* sysbench. A request is one of its events, which in a database test is a transaction. Each thread has a connection. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/load/tools/summary.h"

static const double MAX_LATENCY_MS = 1e7;

/* Its lines are "MILLISECONDS |STARS COUNT", in steps of 1.8%. */
static bool parse_histogram(struct arena *arena, const char *out, struct histogram *histogram)
{
    const char *start = strstr(out, "Latency histogram");
    for (char **line = text_split(arena, start ? start : "", "\n", NULL); *line; line++) {
        if (!strchr(*line, '|'))
            continue;
        size_t word_count;
        char **words = text_split(arena, *line, " |*", &word_count);
        double ms;
        int64_t count;
        if (word_count != 2 || !units_parse_number(words[0], &ms) || !units_parse_integer(words[1], &count) || ms < 0 ||
            ms > MAX_LATENCY_MS || count < 1 || count > INT64_C(1) << 48)
            return false;
        histogram_add(histogram, (uint64_t)llround(ms * 1e6), (uint64_t)count);
    }
    return true;
}

bool sysbench_parse(struct arena *arena, const char *out, struct reading *reading, struct error *err)
{
    *reading = (struct reading){.counted = true, .histogram = ARENA_NEW(arena, struct histogram, 1)};
    const char *fatal = strstr(out, "FATAL: ");
    if (fatal)
        return error_set(err, "it said '%.*s'", (int)strcspn(fatal, "\n"), fatal);
    double seconds = 0, sum_ms, ignored = 0, count;
    if ((!summary_number(out, "total time:", &seconds) && !summary_number(out, "time elapsed:", &seconds)) ||
        seconds < 1e-4 || !summary_number(out, "total number of events:", &reading->requests) ||
        !summary_number(out, "sum:", &sum_ms))
        return error_set(err, "its output lacks a count of events or their time");
    if (!parse_histogram(arena, out, reading->histogram) ||
        (double)reading->histogram->count < 0.99 * reading->requests)
        return error_set(err, "its histogram of latencies cannot be read, or lacks events");
    reading->histogram->sum_ns = sum_ms * 1e6; /* for an exact mean */
    reading->rps = reading->requests / seconds;
    summary_number(out, "ignored errors:", &ignored);
    reading->window_requests = reading->requests + ignored;
    reading_add_errors(arena, reading, "transactions that failed and were begun again", ignored);
    if (summary_number(out, "queries:", &count))
        reading_set(arena, reading, "query_rps", count / seconds);
    if (summary_number(out, "reconnects:", &count))
        reading_set(arena, reading, "reconnects", count);
    return true;
}

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    (void)plan;
    load_check_whole_seconds(settings, problems);
    bool has_test = false;
    for (size_t i = 0; i < node_count(settings->args); i++) {
        const struct node *word = settings->args->items[i];
        if (choices_have(CHOICES("run", "prepare", "cleanup"), word->text))
            problems_add(problems, word->place,
                         "perfexp gives sysbench the command 'run' itself; remove '%s', and make tables in server.data",
                         word->text);
        has_test |= word->text[0] != '-';
    }
    if (!has_test)
        problems_add(problems, load_place(settings, "tool"),
                     "sysbench needs a test; name one, as in `args: [oltp_read_only, --db-driver=pgsql]` or `[cpu]`");
    if (settings->threads && node_get(settings->typed, "connections"))
        problems_add(problems, load_place(settings, "threads"),
                     "sysbench has one connection for each thread; keep either 'threads' or 'connections'");
}

/* sysbench knows the options only of the drivers that it was built with. */
static void add_server(const struct job *job, struct job_client *client)
{
    const struct load_settings *settings = &job->settings;
    if (!role_of_server(job->request->cell).runs)
        return;
    int index = load_argument_index(settings, "--db-driver");
    const char *driver = index >= 0 && text_ends(settings->args->items[index]->text, "=pgsql") ? "pgsql" : "mysql";
    if (load_argument_index(settings, arena_printf(job->arena, "--%s-host", driver)) < 0)
        client_word(client, "--%s-host=%s", driver, job->request->address);
    if (load_argument_index(settings, arena_printf(job->arena, "--%s-port", driver)) < 0)
        client_word(client, "--%s-port=%d", driver, job->request->port);
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)err;
    client_word(client, "%s", client->program);
    client_word(client, "--threads=%" PRId64, job->settings.threads ? job->settings.threads : client->connections);
    client_word(client, "--events=%" PRId64, job_part(job, client, phase->requests));
    client_word(client, "--time=%.0f", phase->requests ? 0 : ceil(phase->duration_s - 1e-9));
    if (client->rate > 0)
        client_word(client, "--rate=%.0f", fmax(client->rate, 1));
    client_word(client, "--histogram=on");
    add_server(job, client);
    client_arguments(job, client);
    client_word(client, "run");
    return true;
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)phase;
    /* The first of its fatal errors is the cause of the rest. */
    return (strstr(client->run->out, "FATAL: ") || job_exited_well(job, client, err)) &&
           sysbench_parse(job->arena, client->run->out, &client->reading, err);
}

const struct tool sysbench_tool = {
    .name = "sysbench",
    .version_flag = "--version",
    .keys = (const char *const[]){"connections", "threads", "rate", "warmup", "duration", "requests", "args", NULL},
    .flags = (const struct tool_flag[]){{"--threads", "load.connections"},
                                        {"--num-threads", "load.connections"},
                                        {"--time", "load.duration"},
                                        {"--max-time", "load.duration"},
                                        {"--events", "load.requests"},
                                        {"--max-requests", "load.requests"},
                                        {"--rate", "load.rate"},
                                        {"--tx-rate", "load.rate"},
                                        {"--warmup-time", "load.warmup"},
                                        {"--histogram", NULL},
                                        {"--percentile", NULL},
                                        {"--report-checkpoints", NULL},
                                        {"--verbosity", NULL},
                                        {0}},
    .merges = true,
    .check = check,
    .brief_s = 1,
    .overrun = 1,
    .write = write_command,
    .read = read_run,
};
