#include "tests/support/unit.h"

#include "experiments/analysis/numeric.h"

static void assert_values(const char **levels, const double *expected)
{
    struct factor factor = {.levels = levels, .level_count = 3};
    for (size_t level = 0; level < factor.level_count; level++)
        assert_true(numeric_value(&factor, level) == expected[level]);
}

TEST(times_are_in_seconds_whatever_their_units)
{
    assert_values((const char *[]){"30s", "1m", "5m"}, (double[]){30, 60, 300});
    assert_values((const char *[]){"10m", "30min", "2h"}, (double[]){600, 1800, 7200});
}

TEST(an_m_is_a_million_unless_another_level_is_a_time)
{
    assert_values((const char *[]){"100", "500k", "1m"}, (double[]){100, 5e5, 1e6});
    assert_values((const char *[]){"1m", "2m", "4m"}, (double[]){1e6, 2e6, 4e6});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_in_seconds_whatever_their_units),
        cmocka_unit_test(an_m_is_a_million_unless_another_level_is_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
