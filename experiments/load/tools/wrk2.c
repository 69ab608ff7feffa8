/* wrk2: the fork of wrk that sends at a set rate, and times each request from when it was due. */
#include <math.h>

#include "experiments/load/tools/wrk.h"

static const double CALIBRATION_S = 10;    /* after which it discards its latencies and starts again */
static const double CONNECT_GAP_S = 0.005; /* between the connections of a thread */
static const double LEAST_SHARE_OF_RATE = 0.95;

static void check(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems)
{
    wrk_check(settings, plan, problems);
    if (settings->rate == 0)
        problems_add(problems, load_place(settings, "tool"), "wrk2 sends at a set rate; add load.rate, or use wrk");
}

static bool write_command(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    client_word(client, "%s", client->program);
    client_word(client, "-R%.0f", client->rate);
    return wrk_write(job, client, phase, err);
}

/* The rate over the whole run if the server keeps up: a connection sends nothing until its turn to open. */
static double expected_rps(const struct job_client *client, double seconds)
{
    double mean_delay_s = CONNECT_GAP_S * ((double)client->connections / (double)client->threads - 1) / 2;
    return client->rate * fmax(1 - mean_delay_s / seconds, 0.5);
}

static bool read_run(struct job *job, struct job_client *client, const struct phase *phase, struct error *err)
{
    struct wrk_report report;
    if (!wrk_read_report(job, client, &report, err))
        return false;
    if (!phase->measured || report.reading.requests == 0)
        return true;
    double reached = report.reading.window_requests / report.seconds;
    if (reached < LEAST_SHARE_OF_RATE * expected_rps(client, report.seconds))
        return error_set(err,
                         "it reached only %.0f of its %.0f requests a second, so its latencies are those of a "
                         "growing queue; lower load.rate",
                         reached, client->rate);
    if (phase->duration_s < 2 * CALIBRATION_S)
        job_warn(job,
                 "The run is too short for wrk2, which calibrates for %.0f s and then starts its latencies "
                 "afresh; make load.duration %.0fs or more.",
                 CALIBRATION_S, 2 * CALIBRATION_S);
    const double *median_us = reading_get(&report.reading, "p50_us");
    if (median_us && *median_us < 5000)
        job_warn(job, "wrk2's latencies are good to about 1 ms, and their median is under 5 ms; perfexp-load's "
                      "load.rate is finer.");
    return true;
}

const struct tool wrk2_tool = {
    .name = "wrk2",
    .built_name = "wrk",
    .version_flag = "--version",
    .how_to_get = "install it under the name wrk2, or build it with load.build, as docs/load-tools.md shows",
    .keys = (const char *const[]){WRK_KEYS, "rate", NULL},
    .tls_keys = wrk_tls_keys,
    .flags = wrk_flags,
    .even_threads = true,
    .hides_unserved = true,
    .check = check,
    .brief_s = 1,
    .look = wrk_look,
    .write = write_command,
    .read = read_run,
};
