/* The load tools' output, as the real tools print it. */
#include "base/file.h"
#include "experiments/load/tools/parsers.h"
#include "tests/support/unit.h"

static struct arena arena;
static struct error err;

static const char *recorded(const char *name)
{
    struct buffer text = {0};
    assert_true(file_read(arena_printf(&arena, SOURCE_DIR "/tests/support/recorded/%s", name), 1 << 20, &text, &err));
    return buffer_finish(&text, &arena);
}

static double metric(const struct reading *reading, const char *name)
{
    const double *value = reading_get(reading, name);
    return value ? *value : NAN;
}

#define WRK_HEAD                                                                           \
    "  Thread Stats   Avg      Stdev     Max   +/- Stdev\n"                                \
    "    Latency   513.91us    0.94ms   1.50m    85.64%\n"                                 \
    "    Req/Sec    20.54k     1.42k   22.61k    70.00%\n"                                 \
    "  Latency Distribution\n     50%   50.00us\n     90%    1.25s \n     99%    3.92ms\n" \
    "  20000 requests in 2.00s, 2.97MB read\n"
#define WRK_TAIL "Requests/sec:  10000.00\nTransfer/sec:      2.96MB\n"

TEST(wrk_values_each_have_their_own_unit)
{
    struct wrk_report report;
    assert_true(wrk_parse(&arena, WRK_HEAD WRK_TAIL, &report, &err));
    assert_near(report.reading.rps, 10000, 0);
    assert_near(report.seconds, 2, 1e-9);
    assert_near(metric(&report.reading, "mean_us"), 513.91, 1e-6);
    assert_near(metric(&report.reading, "p50_us"), 50, 1e-6);
    assert_near(metric(&report.reading, "p90_us"), 1.25e6, 1e-6);
    assert_near(metric(&report.reading, "p99_us"), 3920, 1e-6);
    assert_near(metric(&report.reading, "max_us"), 90e6, 1e-6);
    assert_null(reading_get(&report.reading, "min_us"));
}

TEST(wrk_error_replies_are_not_throughput)
{
    struct wrk_report report;
    assert_true(wrk_parse(&arena,
                          WRK_HEAD "  Socket errors: connect 0, read 6, write 0, timeout 4\n"
                                   "  Non-2xx or 3xx responses: 5000\n" WRK_TAIL,
                          &report, &err));
    assert_near(report.reading.requests, 15000, 0);
    assert_near(report.reading.rps, 7500, 0);
    assert_near(report.reading.errors, 5010, 0);
    assert_near(report.timeouts, 4, 0);
    assert_string_equal(report.reading.error_kinds, "6 read, 4 timeout, 5000 with a status above 399");
}

TEST(the_script_replaces_rounded_latencies)
{
    struct wrk_report report;
    assert_true(wrk_parse(&arena, WRK_HEAD WRK_TAIL "perfexp\tp99_us\t3917\n", &report, &err));
    assert_near(metric(&report.reading, "p99_us"), 3917, 0);
}

TEST(wrk_output_that_is_cut_or_not_finite_is_refused)
{
    static const char *const outputs[] = {"",
                                          WRK_HEAD,
                                          WRK_TAIL,
                                          WRK_HEAD "Requests/sec: -nan\n",
                                          WRK_HEAD "Requests/sec: inf\n",
                                          WRK_HEAD "  Socket errors: connect many\n" WRK_TAIL};
    struct wrk_report report;
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        assert_false(wrk_parse(&arena, outputs[i], &report, &err));
}

TEST(twrk_has_a_minimum_and_other_percentiles)
{
    struct wrk_report report;
    assert_true(wrk_parse(&arena, recorded("twrk.txt"), &report, &err));
    assert_near(report.reading.rps, 26181.52, 1e-9);
    assert_near(metric(&report.reading, "min_us"), 26, 1e-6);
    assert_near(metric(&report.reading, "max_us"), 6630, 1e-6);
    assert_near(metric(&report.reading, "p9999_us"), 6400, 1e-6);
    assert_null(reading_get(&report.reading, "p75_us"));
}

TEST(wrk2_latencies_are_the_corrected_ones)
{
    struct wrk_report report;
    assert_true(wrk_parse(&arena, recorded("wrk2.txt"), &report, &err));
    assert_near(report.reading.requests, 201, 0);
    assert_near(metric(&report.reading, "p50_us"), 1040, 1e-6);
    assert_near(metric(&report.reading, "p999_us"), 5930, 1e-6);
    assert_near(metric(&report.reading, "max_us"), 5930, 1e-6);
}

#define H2LOAD                                                                                         \
    "finished in 1.00s, 1990.00 req/s, 140.75KB/s\n"                                                   \
    "requests: 2000 total, 2000 started, 2000 done, 1990 succeeded, 10 failed, 0 errored, 0 timeout\n" \
    "time for request:       23us      4.07ms        57us       169us    98.70%\n"                     \
    "req/s           :   14025.72    14114.55    14070.13       62.81   100.00%\n"

TEST(h2load_rate_is_not_that_of_one_client)
{
    struct reading reading;
    assert_true(h2load_parse(&arena, H2LOAD, &reading, &err));
    assert_near(reading.rps, 1990, 0);
    assert_near(reading.errors, 10, 0);
    assert_near(metric(&reading, "max_us"), 4070, 1e-6);
    assert_false(h2load_parse(&arena, "Process Request Failure:1\n" H2LOAD, &reading, &err));
    assert_contains(err.message, "keepalive_requests");
}

TEST(h2load_redirects_are_errors_and_its_newer_table_is_read)
{
    struct reading reading;
    assert_true(h2load_parse(
        &arena,
        "finished in 1.00s, 2000.00 req/s, 140.75KB/s\n"
        "requests: 2000 total, 2000 started, 2000 done, 2000 succeeded, 0 failed, 0 errored, 0 timeout\n"
        "status codes: 1500 2xx, 500 3xx, 0 4xx, 0 5xx\n"
        "                 min         max         median      p95         p99         mean        sd         +/- sd\n"
        "request     :       23us      4.07ms        40us        90us       300us        57us       169us    98.70%\n"
        "connect     :      100us       200us       150us       200us       200us       150us        70us   100.00%\n",
        &reading, &err));
    assert_near(reading.rps, 1500, 1e-9);
    assert_near(reading.errors, 500, 0);
    assert_near(metric(&reading, "mean_us"), 57, 1e-6);
    assert_near(metric(&reading, "p99_us"), 300, 1e-6);
}

TEST(clients_merge_by_histogram_and_not_by_percentile)
{
    struct reading fast = {.counted = true, .requests = 990, .rps = 99},
                   slow = {.counted = true, .requests = 10, .rps = 1};
    struct reading total = {0};
    assert_true(request_log_parse(&arena, "100 990\n", &fast, &err));
    assert_true(request_log_parse(&arena, "50000 10\n", &slow, &err));
    reading_merge(&arena, &total, &fast, "client");
    reading_merge(&arena, &total, &slow, "client-2");
    reading_finish(&arena, &total);
    assert_near(metric(&total, "rps"), 100, 0);
    assert_near(metric(&total, "p50_us"), 100, 1);
    assert_near(metric(&total, "p99_us"), 100, 1);
    assert_near(metric(&total, "p999_us"), 50000, 250);
    assert_near(metric(&total, "mean_us"), 599, 1e-9);
}

TEST(metrics_that_do_not_add_up_stay_apart)
{
    struct reading total = {0};
    for (int i = 1; i <= 2; i++) {
        struct reading part = {0};
        static const char *const names[] = {"rows_total", "max_us", "p99_us", "subtotal"};
        for (size_t n = 0; n < COUNT_OF(names); n++)
            reading_set(&arena, &part, names[n], 10 * i);
        reading_merge(&arena, &total, &part, i == 1 ? "client" : "client-2");
    }
    assert_near(metric(&total, "rows_total"), 30, 0);
    assert_near(metric(&total, "max_us"), 20, 0);
    assert_near(metric(&total, "client-2.p99_us"), 20, 0);
    assert_null(reading_get(&total, "p99_us"));
    assert_null(reading_get(&total, "subtotal"));
}

#define REDIS_HEAD                                                                                  \
    "\"test\",\"rps\",\"avg_latency_ms\",\"min_latency_ms\",\"p50_latency_ms\",\"p95_latency_ms\"," \
    "\"p99_latency_ms\",\"max_latency_ms\"\n"
#define REDIS_LATENCIES ",\"0.071\",\"0.016\",\"0.047\",\"0.071\",\"0.263\",\"8.847\"\n"

TEST(redis_rows_are_split_from_the_right)
{
    struct redis_row *rows;
    size_t count;
    assert_true(redis_parse(&arena,
                            REDIS_HEAD "\"LPUSH\",\"1.5\"" REDIS_LATENCIES
                                       "\"LPUSH (needed to benchmark LRANGE)\",\"inf\"" REDIS_LATENCIES REDIS_HEAD
                                       "\"LRANGE_100 (first 100 elements)\",\"3\"" REDIS_LATENCIES
                                       "\"echo a\"b,c\",\"21881.84\"" REDIS_LATENCIES,
                            &rows, &count, &err));
    static const char *const names[] = {"LPUSH", "LPUSH_LRANGE", "LRANGE_100", "ECHO"};
    assert_int_equal(count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(rows[i].test, names[i]);
    assert_true(isinf(rows[1].values[0]));
    assert_near(rows[3].values[0], 21881.84, 0);
    assert_near(rows[3].values[5], 0.263, 0);
}

TEST(broken_redis_runs_are_refused)
{
    static const char *const cases[][2] = {
        {REDIS_HEAD, "ran no test"},
        {"\"GET\",\"21881.84\"\n", "6.2"},
        {REDIS_HEAD "Error from server: ERR no\n", "ERR no"},
        {REDIS_HEAD "\"GET\",\"nan\"" REDIS_LATENCIES, "cannot read"},
        {REDIS_HEAD "\"GET\",\"21881.84\",\"0.0", "cannot read"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct redis_row *rows;
        size_t count;
        assert_false(redis_parse(&arena, cases[i][0], &rows, &count, &err));
        assert_contains(err.message, cases[i][1]);
    }
}

TEST(metric_lines_are_found_as_people_print_them)
{
    static const char *const lines[] = {"METRIC a 1\r", "  METRIC\tb   -2.5e3", "METRICS c 3", "a METRIC d 4", "",
                                        "METRIC a 1.0"};
    struct reading reading = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_true(command_parse_line(&arena, lines[i], &reading, &err));
    assert_int_equal(reading.metric_count, 2);
    assert_near(metric(&reading, "b"), -2500, 0);
}

TEST(a_doubtful_metric_line_is_never_a_number)
{
    static const char *const cases[][2] = {
        {"METRIC x inf", "finite"},           {"METRIC x nan", "finite"},    {"METRIC x 1e999", "finite"},
        {"METRIC x 1,5", "finite"},           {"METRIC x 12 ms", "no unit"}, {"METRIC x ", "the form"},
        {"METRIC a 2", "already reported 1"},
    };
    struct reading reading = {0};
    assert_true(command_parse_line(&arena, "METRIC a 1", &reading, &err));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(command_parse_line(&arena, cases[i][0], &reading, &err));
        assert_contains(err.message, cases[i][0]);
        assert_contains(err.message, cases[i][1]);
    }
}

TEST(pgbench_counts_failures_and_takes_the_rate_without_connecting)
{
    struct reading reading;
    assert_true(pgbench_parse(&arena,
                              "number of transactions actually processed: 90/100\n"
                              "number of failed transactions: 7 (7.000%)\n"
                              "number of transactions skipped: 3 (3.000%)\n"
                              "tps = 40.5 (including connections establishing)\n"
                              "tps = 45.5 (excluding connections establishing)\n"
                              "SQL script 1: a.sql\n - number of failed transactions: 2 (2.000%)\n",
                              &reading, &err));
    assert_near(reading.rps, 45.5, 0);
    assert_near(reading.requests, 90, 0);
    assert_near(reading.errors, 10, 0);
    assert_false(pgbench_parse(&arena, "number of transactions actually processed: 9\ntps = inf\n", &reading, &err));
}

#define SYSBENCH_HISTOGRAM                                                                                       \
    "Latency histogram (values are in milliseconds)\n  value  --- distribution --- count\n   0.266 |**** 98\n  " \
    "21.110 |     2\n \n"
#define SYSBENCH_TOTALS                                                                                                \
    "    ignored errors:   4      (2.00 per sec.)\n    total time:    2.0000s\n    total number of events:    100\n  " \
    " sum:   70.00\n"

TEST(sysbench_percentiles_come_from_its_histogram)
{
    struct reading reading;
    assert_true(sysbench_parse(&arena, SYSBENCH_HISTOGRAM SYSBENCH_TOTALS, &reading, &err));
    reading_finish(&arena, &reading);
    assert_near(metric(&reading, "rps"), 50, 0);
    assert_near(metric(&reading, "errors"), 4, 0);
    assert_near(metric(&reading, "mean_us"), 700, 1e-9);
    assert_near(metric(&reading, "p50_us"), 266, 1);
    assert_near(metric(&reading, "p99_us"), 21110, 100);
    assert_false(sysbench_parse(&arena, SYSBENCH_TOTALS, &reading, &err));
    assert_false(sysbench_parse(&arena, "FATAL: lost\n" SYSBENCH_HISTOGRAM SYSBENCH_TOTALS, &reading, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrk_values_each_have_their_own_unit),
        cmocka_unit_test(wrk_error_replies_are_not_throughput),
        cmocka_unit_test(the_script_replaces_rounded_latencies),
        cmocka_unit_test(wrk_output_that_is_cut_or_not_finite_is_refused),
        cmocka_unit_test(twrk_has_a_minimum_and_other_percentiles),
        cmocka_unit_test(wrk2_latencies_are_the_corrected_ones),
        cmocka_unit_test(h2load_rate_is_not_that_of_one_client),
        cmocka_unit_test(h2load_redirects_are_errors_and_its_newer_table_is_read),
        cmocka_unit_test(clients_merge_by_histogram_and_not_by_percentile),
        cmocka_unit_test(metrics_that_do_not_add_up_stay_apart),
        cmocka_unit_test(pgbench_counts_failures_and_takes_the_rate_without_connecting),
        cmocka_unit_test(sysbench_percentiles_come_from_its_histogram),
        cmocka_unit_test(redis_rows_are_split_from_the_right),
        cmocka_unit_test(broken_redis_runs_are_refused),
        cmocka_unit_test(metric_lines_are_found_as_people_print_them),
        cmocka_unit_test(a_doubtful_metric_line_is_never_a_number),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failed;
}
