#include "tests/support/unit.h"

#include "base/memory.h"
#include "experiments/report/digits.h"

TEST(an_estimate_keeps_only_the_digits_that_its_interval_supports)
{
    static const struct {
        struct digits (*show)(struct interval);
        struct interval number;
        const char *value, *range;
    } cases[] = {
        {digits_percent, {25.14, 21.9, 28.4}, "+25%", "+22 to +28"},
        {digits_percent, {25.14, 24.31, 25.97}, "+25.1%", "+24.3 to +26.0"},
        {digits_percent, {-50.2, -94, 310}, "-50%", "-94 to +310"},
        {digits_percent, {4.1, 0.3, 7.9}, "+4.1%", "+0.3 to +7.9"},
        {digits_percent, {-0.2, -4.1, 3.9}, "0%", "-4 to +4"},
        {digits_percent, {25, 25, 25}, "+25%", "+25 to +25"},
        {digits_percent, {4.26, NAN, NAN}, "+4.3%", ""},
        {digits_percent, {9.96, NAN, NAN}, "+10%", ""},
        {digits_percent, {NAN, NAN, NAN}, "?", ""},
        {digits_value, {224137, 221020, 227311}, "224,000", "221,000 to 227,000"},
        {digits_value, {1.2345, 1.2211, 1.2479}, "1.235", "1.221 to 1.248"},
        {digits_value, {140, 2, 9800}, "140", "2 to 9,800"},
        {digits_value, {224137, NAN, NAN}, "224,000", ""},
        {digits_value, {3e300, NAN, NAN}, "3.00e+300", ""},
        {digits_change, {-1234, -1500, -968}, "-1,230", "-1,500 to -970"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct digits digits = cases[i].show(cases[i].number);
        assert_string_equal(digits.value, cases[i].value);
        assert_string_equal(digits.range, cases[i].range);
    }
}

TEST(a_measured_value_keeps_its_whole_part)
{
    assert_string_equal(digits_plain(1224137.4).value, "1,224,137");
    assert_string_equal(digits_plain(-0.0123456).value, "-0.01235");
    assert_string_equal(digits_plain(100).value, "100");
    assert_string_equal(digits_plain(0).value, "0");
}

TEST(a_small_p_is_a_bound)
{
    assert_string_equal(digits_p(1e-9).value, "<0.001");
    assert_string_equal(digits_p(0.0496).value, "0.050");
    assert_string_equal(digits_p(0.341).value, "0.34");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_estimate_keeps_only_the_digits_that_its_interval_supports),
        cmocka_unit_test(a_measured_value_keeps_its_whole_part),
        cmocka_unit_test(a_small_p_is_a_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
