#include "base/histogram.h"

#include <stdlib.h>

#include "base/random.h"
#include "tests/support/unit.h"

enum {
    SAMPLES = 100000
};

static int ascending(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* Spread evenly over the orders of magnitude from a nanosecond to a quarter of an hour. */
static uint64_t draw(struct random *random)
{
    return (uint64_t)pow(10, 12 * random_unit(random));
}

TEST(percentiles_are_within_half_a_percent_of_the_sorted_samples)
{
    static uint64_t values[SAMPLES];
    static struct histogram histogram;
    struct random random = {1};
    for (size_t i = 0; i < SAMPLES; i++)
        histogram_add(&histogram, values[i] = draw(&random), 1);
    qsort(values, SAMPLES, sizeof *values, ascending);
    for (size_t rank = 10; rank <= SAMPLES; rank += 10) {
        double exact = (double)values[rank - 1];
        assert_near((double)histogram_percentile_ns(&histogram, 100.0 * (double)rank / SAMPLES), exact, exact * 0.004);
    }
    assert_int_equal(histogram_percentile_ns(&histogram, 0), values[0]);
    assert_int_equal(histogram_percentile_ns(&histogram, 100), values[SAMPLES - 1]);
}

TEST(one_slow_sample_in_a_thousand_is_beyond_p999)
{
    static struct histogram histogram;
    histogram_add(&histogram, 100, 999);
    histogram_add(&histogram, UINT64_MAX, 1);
    assert_int_equal(histogram_percentile_ns(&histogram, 99.9), 100);
    assert_int_equal(histogram_percentile_ns(&histogram, 99.99), UINT64_MAX);
}

TEST(parts_merged_through_text_equal_the_whole)
{
    static struct histogram whole, parts[3], merged, parsed;
    struct random random = {2};
    for (size_t i = 0; i < 1000; i++) {
        uint64_t value = draw(&random);
        histogram_add(&whole, value, 2);
        histogram_add(&parts[i % 2], value, 2);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct buffer text = {0};
        histogram_write(&parts[i], &text);
        assert_true(histogram_parse(text.data, &parsed));
        histogram_merge(&merged, &parsed);
        buffer_release(&text);
    }
    assert_memory_equal(&merged, &whole, sizeof whole);
}

TEST(damaged_text_is_refused)
{
    static const char *const texts[] = {
        "",
        "ns",
        "ns 1 2",
        "ns 1 2 3",
        "ns 1 2 3 1:1",
        "ns 1 2 3 1:1 2:",
        "ns 1 2 3 1:1 2:1 9:1",
        "ns 2 1 3",
        "ns 1 1 1 1:-1",
        "ns 1 2 3 1:18446744073709551615 2:1",
        "ns 1 1 1e999 1:1",
    };
    static struct histogram histogram;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(histogram_parse(texts[i], &histogram));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_half_a_percent_of_the_sorted_samples),
        cmocka_unit_test(one_slow_sample_in_a_thousand_is_beyond_p999),
        cmocka_unit_test(parts_merged_through_text_equal_the_whole),
        cmocka_unit_test(damaged_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
