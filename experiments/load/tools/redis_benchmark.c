/* redis-benchmark. It can only count requests, so a `duration` becomes a count for each test. The counts are found
 * once for a run, which gives every cell the same work, and each test is then a process of its own. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/load/tool.h"
#include "experiments/load/tools/parsers.h"
#include "experiments/load/tools/redis_misses.h"
#include "experiments/load/tools/redis_tls.h"

enum {
    LEAST_COUNT = 1000 /* which also fills the list that LRANGE_600 reads */
};

static const struct {
    const char *name;
    double scale;
} columns[REDIS_COLUMNS] = {{"rps", 1},      {"mean_us", 1e3}, {"min_us", 1e3}, {"p50_us", 1e3},
                            {"p95_us", 1e3}, {"p99_us", 1e3},  {"max_us", 1e3}};

/* One process of a timed load. */
struct step {
    const struct redis_test *test; /* NULL for a command in `args` */
    int64_t count;
};

struct steps {
    struct step items[REDIS_TEST_COUNT];
    size_t count;
    const struct step *reader; /* one that reads keys which no other writes; or NULL */
    double misses_before;
};

static bool takes_value(const char *flag)
{
    return choices_have(CHOICES("-a", "--user", "-d", "--dbnum", "-k", "-r", "--sni", "--cacert", "--cacertdir",
                                "--cert", "--key", "--tls-ciphers", "--tls-ciphersuites", "--precision", "--seed"),
                        flag);
}

/* Whether `args` ends in a command, which then runs in place of the tests. */
static bool has_command(const struct load_settings *settings)
{
    for (size_t i = 0; i < node_count(settings->args); i++) {
        const char *word = settings->args->items[i]->text;
        if (word[0] != '-')
            return true;
        i += takes_value(word);
    }
    return false;
}

static struct steps steps_of(const struct load_settings *settings)
{
    struct steps steps = {.count = has_command(settings)};
    for (size_t i = 0; !has_command(settings) && i < REDIS_TEST_COUNT; i++)
        if (redis_test_selected(settings->tests, &redis_tests[i]))
            steps.items[steps.count++].test = &redis_tests[i];
    return steps;
}

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    if (settings->tests && has_command(settings))
        problems_add(problems, load_place(settings, "tests"),
                     "redis-benchmark runs the command in load.args in place of any tests; keep one of the two");
    if (settings->own_server)
        problems_add(problems, load_place(settings, "tool"),
                     "redis-benchmark cannot load perfexp-server; start Redis with server.command");
    for (size_t i = 0; i < REDIS_COLUMNS; i++)
        if (text_equal(plan->metric, columns[i].name))
            problems_add(problems, load_place(settings, "tool"),
                         "redis-benchmark reports each test apart and has no metric '%s'; set `metric` to one test's, "
                         "such as GET.%s, or to '*.%s' for all",
                         plan->metric, plan->metric, plan->metric);
}

static double planned_s(const struct load_settings *settings)
{
    return settings->warmup_s + settings->duration_s * (double)steps_of(settings).count;
}

/* With threads, the end of a test is noticed on a timer. */
static double tick_s(const struct job_client *client)
{
    return client->threads > 1 ? 0.25 : 0.001;
}

/* TESTS is the value of -t, or NULL. */
static void write_run(const struct job *job, struct job_client *client, const char *tests, int64_t count, bool loop)
{
    client_word(client, "%s", client->program);
    buffer_printf(&client->command, " --csv%s -h %s -p %d -c %" PRId64 " -P %" PRId64 " -n %" PRId64, loop ? " -l" : "",
                  shell_quote(job->arena, job->request->address), job->request->port, client->connections,
                  job->settings.pipeline, count);
    if (client->threads > 1)
        buffer_printf(&client->command, " --threads %" PRId64, client->threads);
    buffer_add_text(&client->command, redis_tls_flags(job, client));
    if (tests)
        buffer_printf(&client->command, " -t %s", shell_quote(job->arena, tests));
    client_arguments(job, client);
}

/* The value of -t for all that was asked for. Naming even the twenty keeps later releases from adding to them. */
static const char *all_tests(const struct job *job)
{
    struct steps steps = steps_of(&job->settings);
    const char *flags[REDIS_TEST_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < steps.count; i++)
        if (steps.items[i].test && !text_equal(steps.items[i].test->name, REDIS_FILLER))
            flags[count++] = steps.items[i].test->flag;
    return count ? text_join(job->arena, flags, count, ",") : NULL;
}

static int64_t least_count(const struct job *job)
{
    int64_t in_flight = job->settings.connections * job->settings.pipeline;
    return in_flight > LEAST_COUNT ? in_flight : LEAST_COUNT;
}

static int64_t bounded(const struct job *job, double count)
{
    return (int64_t)fmin(fmax(count, (double)least_count(job)), INT32_MAX);
}

/* Runs the step with ever more requests, until it takes long enough to be timed. */
static bool find_count(struct job *job, struct step *step, struct error *err)
{
    struct job_client *client = &job->clients[0];
    double duration_s = job->settings.duration_s, enough_s = fmax(4 * tick_s(client), fmin(duration_s / 4, 0.2));
    for (int64_t count = least_count(job);;) {
        struct redis_row *rows;
        size_t row_count;
        write_run(job, client, step->test ? step->test->flag : NULL, count, false);
        if (!job_run(job, &(struct phase){0}, err) || !job_exited_well(job, client, err) ||
            !redis_parse(job->arena, client->run->out, &rows, &row_count, err))
            return error_wrap(err, "redis-benchmark on '%s', while sizing its tests", client->host->name);
        double rps = rows[row_count - 1].values[0], seconds = (double)count / rps;
        if (seconds >= enough_s || count == INT32_MAX) {
            step->count = bounded(job, rps * duration_s);
            return true;
        }
        count = bounded(job, (double)count * fmin(fmax(1.5 * enough_s / seconds, 2), 30));
    }
}

static bool recall_or_find_count(struct job *job, struct step *step, struct error *err)
{
    struct buffer text = {0};
    buffer_printf(&text, "redis-benchmark %s ", step->test ? step->test->name : "command");
    node_write(&text, job->settings.typed, true);
    const char *key = buffer_finish(&text, job->arena), *known = listener_recall(job->request->listener, key);
    if (known && units_parse_integer(known, &step->count))
        return true;
    if (!find_count(job, step, err))
        return false;
    listener_remember(job->request->listener, key, arena_printf(job->arena, "%" PRId64, step->count));
    return true;
}

/* Popping from a collection that has run empty is other, faster work. */
static void limit_to_supply(struct steps *steps, struct step *step)
{
    for (size_t i = 0; step->test && i < steps->count; i++)
        if (text_equal(steps->items[i].test->name, step->test->drains) && steps->items[i].count < step->count)
            step->count = steps->items[i].count;
}

static bool prepare(struct job *job, struct error *err)
{
    struct steps *steps = ARENA_NEW(job->arena, struct steps, 1);
    *steps = steps_of(&job->settings);
    job->tool_state = steps;
    for (size_t i = 0; i < steps->count; i++) {
        steps->items[i].count = job->settings.requests;
        if (!job->settings.requests && !recall_or_find_count(job, &steps->items[i], err))
            return false;
        limit_to_supply(steps, &steps->items[i]);
    }
    return true;
}

static bool has_test(const struct steps *steps, const char *name)
{
    for (size_t i = 0; i < steps->count; i++)
        if (text_equal(steps->items[i].test->name, name))
            return true;
    return false;
}

static bool look_for_data(struct job *job, struct error *err)
{
    struct steps *steps = job->tool_state;
    for (const struct step *step = steps->items; step < steps->items + steps->count; step++) {
        const struct redis_test *test = step->test;
        if (!test || (text_equal(test->name, "GET") && !has_test(steps, "SET")))
            steps->reader = step;
        if (!test || !test->drains)
            continue;
        bool list = text_ends(test->drains, "PUSH");
        bool supplied = list ? has_test(steps, "LPUSH") || has_test(steps, "RPUSH") : has_test(steps, test->drains);
        if (!supplied && !redis_misses_before_pops(job, test, step->count, err))
            return false;
        if (supplied && !list && load_argument_index(&job->settings, "-r") < 0)
            job_warn(job,
                     "Without -r in load.args, %s adds the same element each time, so %s measures popping from "
                     "an empty set.",
                     test->drains, test->name);
    }
    return !steps->reader || redis_misses_count(job, &steps->misses_before, err);
}

static bool flag_misses(struct job *job, const struct steps *steps, struct error *err)
{
    double misses;
    if (!redis_misses_count(job, &misses, err))
        return false;
    if (misses - steps->misses_before >= 0.99 * (double)steps->reader->count)
        job_flag(job, "missing",
                 "%s found none of its keys; add set to load.tests, or fill Redis in an after_ready hook",
                 steps->reader->test ? "GET" : "the command");
    return true;
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    (void)err;
    const struct steps *steps = job->tool_state;
    client->compound = !phase->requests;
    if (!phase->measured) { /* loops over the tests, and must still be doing so when the time is up */
        write_run(job, client, all_tests(job), bounded(job, 5 * (double)least_count(job)), true);
        buffer_printf(&client->command, " &\nsleep %.3f\nkill $! 2>/dev/null\nwait $! 2>/dev/null\n[ $? -eq 143 ]",
                      phase->duration_s);
    } else if (phase->requests) {
        write_run(job, client, all_tests(job), phase->requests, false);
    } else {
        for (size_t i = 0; i < steps->count; i++) {
            buffer_add_text(&client->command, i ? " &&\n" : "");
            write_run(job, client, steps->items[i].test ? steps->items[i].test->flag : NULL, steps->items[i].count,
                      false);
        }
    }
    return true;
}

static bool read_row(struct job *job, struct job_client *client, const struct step *step, const struct redis_row *row,
                     struct error *err)
{
    const char *name = step->test ? step->test->name : row->test;
    const char *key = job->settings.requests ? "requests" : "duration";
    double seconds = (double)step->count / row->values[0];
    if (seconds == 0)
        return error_set(err, "%s took no time on its clock, which gives a rate of inf; raise load.%s", name, key);
    for (size_t i = 0; i < REDIS_COLUMNS; i++)
        reading_set(job->arena, &client->reading, arena_printf(job->arena, "%s.%s", name, columns[i].name),
                    round(row->values[i] * columns[i].scale * 1e3) / 1e3);
    client->reading.window_requests += (double)step->count;
    if (seconds < 20 * tick_s(client))
        job_flag(job, "coarse", "%s took %.0f steps of redis-benchmark's clock, so one step is %.0f%% of its rate",
                 name, seconds / tick_s(client), 100 * tick_s(client) / seconds);
    if (seconds < 100 * tick_s(client))
        job_warn(job,
                 "A test was too short for redis-benchmark's clock, which moves in steps of %s: under %s, a rate "
                 "can be more than 1%% off; raise load.%s%s.",
                 units_duration(tick_s(client)).text, units_duration(100 * tick_s(client)).text, key,
                 client->threads > 1 ? ", or set load.threads to 1" : "");
    if (!job->settings.requests)
        job_evidence(job, client, arena_printf(job->arena, "requests.%s", name), NULL,
                     arena_printf(job->arena, "%" PRId64, step->count));
    return true;
}

static bool row_is_of(const struct redis_row *row, const struct step *step, bool timed)
{
    if (!step->test)
        return true;
    bool run_as_lpush = timed && text_equal(step->test->name, REDIS_FILLER);
    return text_equal(row->test, run_as_lpush ? "LPUSH" : step->test->name);
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    const struct steps *steps = job->tool_state;
    struct redis_row *rows;
    size_t count, next = 0;
    if (!job_exited_well(job, client, err))
        return false;
    if (!phase->measured)
        return true;
    if (!redis_parse(job->arena, client->run->out, &rows, &count, err))
        return false;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        /* An LRANGE test that runs alone first pushes as many elements as it has requests. */
        if (!phase->requests && next < count && text_equal(rows[next].test, REDIS_FILLER)) {
            client->reading.window_requests += (double)step->count;
            next++;
        }
        if (next == count || !row_is_of(&rows[next], step, !phase->requests))
            return error_set(err, "it printed no row for %s; does this release have that test?",
                             step->test ? step->test->name : "the command");
        if (!read_row(job, client, step, &rows[next++], err))
            return false;
    }
    return !steps->reader || flag_misses(job, steps, err);
}

const struct tool redis_benchmark_tool = {
    .name = "redis-benchmark",
    .version_flag = "--version",
    .other_name = "redis6-benchmark",
    .keys = (const char *const[]){"connections", "threads", "pipeline", "tests", "warmup", "duration", "requests",
                                  "args", "scheme", "tls", NULL},
    .tls_keys = (const char *const[]){"sni", "client_certificate", "ca", "verify", NULL},
    .flags = (const struct tool_flag[]){{"-c", "load.connections"},
                                        {"--threads", "load.threads"},
                                        {"-P", "load.pipeline"},
                                        {"-t", "load.tests"},
                                        {"-n", "load.requests"},
                                        {"-p", "server.port"},
                                        {"-h", NULL},
                                        {"-l", NULL},
                                        {"-I", NULL},
                                        {0}},
    .check = check,
    .planned_s = planned_s,
    .overrun = 3, /* the counts may have come from a faster cell */
    .prepare = prepare,
    .brief_s = 0.05,
    .look = look_for_data,
    .write = write_command,
    .read = read_run,
};
