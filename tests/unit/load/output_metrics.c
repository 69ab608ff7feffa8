/* `load.metrics`: the numbers that it takes, and those that it must not. */
#include "experiments/load/output_metrics.h"

#include "base/choices.h"
#include "experiments/load/json_path.h"
#include "tests/support/unit.h"

static struct arena arena;
static struct error err;

/* KEYS is each key and its value. NAN if the number is refused. */
static double take(const char *name, const char *const *keys, const char *out)
{
    struct node *metric = node_new(&arena, NODE_MAP, (struct place){0});
    metric->key = name;
    for (; *keys; keys += 2)
        node_add(&arena, metric, keys[0], node_scalar(&arena, keys[1], (struct place){0}));
    double value;
    return output_metric_take(metric, out, "", &value, &err) ? value : NAN;
}

static double matched(const char *pattern, const char *out)
{
    return take("score", CHOICES("pattern", pattern), out);
}

static double followed(const char *path, const char *out)
{
    return take("score", CHOICES("json", path), out);
}

static void assert_refused(double value, const char *cause)
{
    assert_true(isnan(value));
    if (!strstr(err.message, cause))
        fail_msg("'%s' lacks '%s'", err.message, cause);
}

TEST(a_pattern_takes_a_number_as_tools_print_it)
{
    assert_near(matched("^rate:\\s+([\\d.]+)$", "10%\rrate:  12.5\r\n"), 12.5, 0);
    assert_near(matched("total ([0-9,.]+)", "total 1,234,567.5 ops"), 1234567.5, 0);
    assert_near(matched("^[[:alpha:]\\d]+,(\\d+),", "a1,12,345,6"), 12, 0);
    assert_near(matched("took (\\d+)", "it took 7."), 7, 0);
    assert_near(matched("\\[(\\S+)\\]", "[-1.5e3]"), -1500, 0);
    assert_near(take("p99_us", CHOICES("pattern", "99% +(\\S+)"), " 99%  3.92ms"), 3920, 0);
}

TEST(a_part_of_a_number_is_never_taken)
{
    assert_refused(matched("Rate.*([0-9]+)", "Rate: 1234"), "only a part");
    assert_refused(matched("([0-9]+) ms", "12.5 ms"), "only a part");
    assert_refused(matched("n ([0-9]+)", "n 12.5"), "only a part");
    assert_refused(matched("n ([0-9]+)", "n 1,024"), "only a part");
    assert_refused(matched("n ([0-9.]+)", "n 1.5e+06"), "only a part");
    assert_refused(matched("([0-9]+) ops", "1,024 ops"), "only a part");
    assert_refused(matched("([0-9]+) ops", "gain -5 ops"), "only a part");
    assert_refused(matched("n (\\S+)", "n 0,125"), "not a finite number");
    assert_refused(matched("n (\\S+)", "n nan"), "not a finite number");
}

TEST(several_numbers_need_a_choice_and_none_a_default)
{
    assert_near(matched("n (\\d)", "n 1\nn 1"), 1, 0);
    assert_refused(matched("n (\\d)", "n 1\nn 2"), "both 1 and 2");
    assert_near(take("n", CHOICES("pattern", "n (\\d)", "take", "first"), "n 1\nn 2"), 1, 0);
    assert_near(take("n", CHOICES("json", "n", "take", "last"), "{\"n\": 1}\n{}\n{\"n\": 2}"), 2, 0);
    assert_refused(matched("n (\\d)", ""), "no line matches");
    assert_near(take("n", CHOICES("pattern", "n (\\d)", "default", "0"), ""), 0, 0);
}

TEST(a_path_finds_its_number_among_other_text)
{
    const char *out = "[note] starting\n{\n \"jobs\": [{\"p\": {\"99.0\": 7}}, {\"n\": \"8\", \"big\": "
                      "18446744073709551615}]\n}\nbye";
    assert_near(followed("jobs[0].p[\"99.0\"]", out), 7, 0);
    assert_near(followed("$.jobs.0.p.'99.0'", out), 7, 0);
    assert_near(followed(".jobs[-1].n", out), 8, 0);
    assert_near(followed("jobs[1].big", out), 18446744073709551615.0, 0);
    assert_refused(followed("job[0]", out), "did you mean 'jobs'");
    assert_refused(followed("jobs[-3]", out), "a list of 2");
    assert_refused(followed("jobs[0].p", out), "a mapping");
    assert_refused(followed("n", "{\"n\": 1"), "broken");
    assert_refused(followed("n", "n: 1"), "no line starts");
    for (const char *const *path = CHOICES("", "a..b", "a[0", "a[]", "a.\"b", "a | b", "a."); *path; path++)
        assert_null(json_path_steps(&arena, *path));
}

TEST(a_unit_is_converted_to_that_of_the_name)
{
    assert_near(take("p99_us", CHOICES("json", "n", "unit", "ms"), "{\"n\": 3}"), 3000, 0);
    assert_near(metric_kind_conversion("ns/op", "GET.mean_ms"), 1e-6, 1e-18);
    assert_near(metric_kind_conversion("ops/min", "rps"), 1.0 / 60, 1e-12);
    assert_near(metric_kind_conversion("KiB", "read_bytes"), 1024, 0);
    assert_near(metric_kind_conversion("MB/s", "mbps"), 8, 0);
    assert_near(metric_kind_conversion("MBps", "mbps"), 8, 0);
    assert_near(metric_kind_conversion("Mb/s", "mbps"), 1, 0);
    assert_near(metric_kind_conversion("Gb/s", "read_MBps"), 125, 0);
    assert_near(metric_kind_conversion("KiBps", "bytes_per_s"), 1024, 0);
    assert_near(metric_kind_conversion("bit/s", "gbps"), 1e-9, 1e-20);
    assert_near(metric_kind_conversion("ms", "latency"), 1, 0);
    static const char *const refused[][2] = {
        {"MB", "p99_us"}, {"kops/s", "rps"}, {"MB/s", "rps"}, {"ms", "rps"}, {"jiffies", "time_ms"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_true(isnan(metric_kind_conversion(refused[i][0], refused[i][1])));
}

TEST(a_direction_comes_from_better_then_the_name_then_the_unit)
{
    assert_true(metric_kind_lower_is_better(metric_kind_stated("score", "ms", NULL)));
    assert_true(metric_kind_lower_is_better(metric_kind_stated("heap", "MiB", NULL)));
    assert_true(metric_kind_lower_is_better(metric_kind_stated("errors", "requests", NULL)));
    assert_false(metric_kind_lower_is_better(metric_kind_stated("uptime_s", "ms", "higher")));
    assert_int_equal(metric_kind_stated("score", "points", NULL).sort, METRIC_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_takes_a_number_as_tools_print_it),
        cmocka_unit_test(a_part_of_a_number_is_never_taken),
        cmocka_unit_test(several_numbers_need_a_choice_and_none_a_default),
        cmocka_unit_test(a_path_finds_its_number_among_other_text),
        cmocka_unit_test(a_unit_is_converted_to_that_of_the_name),
        cmocka_unit_test(a_direction_comes_from_better_then_the_name_then_the_unit),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failed;
}
