#include "tests/support/unit.h"

#include "base/cpus.h"
#include "experiments/trial/counters.h"

static const char before[] = "cpu  0 0 0 0 0 0 0 0 0 0\n"
                             "cpu0 10 0 10 100 0 0 0 0 5 0\n"
                             "cpu1 10 0 10 100 0 0 0 0 0 0\n"
                             "allowance bw_in_allowance_exceeded 3\n"
                             "allowance pps_allowance_exceeded 100\n";
static const char after[] = "cpu  9 9 9 9 9 9 9 9 9 9\n"
                            "cpu0 40 0 30 110 10 0 20 10 30 0\n"
                            "cpu1 10 0 10 200 0 0 0 0 0 0\n"
                            "allowance bw_in_allowance_exceeded 3\n"
                            "allowance pps_allowance_exceeded 112\n";

static struct counter_change compare(const char *old, const char *new, const char *cpu_list, struct arena *arena)
{
    cpu_set_t cpus;
    assert_true(cpus_parse(cpu_list, &cpus));
    return counters_compare(old, new, &cpus, arena);
}

TEST(only_the_given_cpus_count)
{
    struct arena arena = {0};
    struct counter_change first = compare(before, after, "0", &arena), both = compare(before, after, "0-1", &arena);
    assert_near(first.busy, 0.7, 1e-12);
    assert_near(first.stolen, 0.1, 1e-12);
    assert_near(both.busy, 0.35, 1e-12);
    assert_near(compare(before, after, "7", &arena).ticks, 0, 0);
    arena_release(&arena);
}

TEST(only_allowances_that_rose_are_named)
{
    struct arena arena = {0};
    assert_string_equal(compare(before, after, "0", &arena).throttled, "pps_allowance_exceeded +12");
    assert_string_equal(compare(after, after, "0", &arena).throttled, "");
    assert_null(compare("cpu0 1 0 0 0", "cpu0 2 0 0 0", "0", &arena).throttled);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_given_cpus_count),
        cmocka_unit_test(only_allowances_that_rose_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
