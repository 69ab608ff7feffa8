#include "tests/support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "experiments/analysis/steadiness.h"

enum {
    WINDOWS = 20000
};

static unsigned short seed[3] = {1, 2, 3};

static double noise(void)
{
    double size = sqrt(-2 * log(1 - erand48(seed)));
    return size * cos(2 * M_PI * erand48(seed));
}

/* Of 10 s windows, in which the rate moves by TREND from one end to the other. */
static double share_flagged(double trend, double sd)
{
    size_t flagged = 0;
    for (size_t window = 0; window < WINDOWS; window++) {
        double rates[10];
        for (size_t i = 0; i < 10; i++)
            rates[i] = 1000 * (1 + trend * ((double)i - 4.5) / 10 + sd * noise());
        flagged += steadiness_judge(rates, 10, 1).state != STEADY;
    }
    printf("trend %+.0f%%, noise %.0f%%: %.1f%% flagged\n", 100 * trend, 100 * sd, 100.0 * (double)flagged / WINDOWS);
    return (double)flagged / WINDOWS;
}

TEST(trends_are_caught_and_steady_windows_are_left_alone)
{
    assert_true(share_flagged(0.1, 0.02) >= 0.95);
    assert_true(share_flagged(-0.1, 0.02) >= 0.95);
    assert_true(share_flagged(0, 0.02) <= 0.05);
    assert_true(share_flagged(0, 0.1) <= 0.05);
}

TEST(a_stall_is_found_with_its_second)
{
    struct steadiness found = steadiness_judge((const double[]){100, 101, 99, 100, 20, 102, 100, 99}, 8, 1);
    assert_true(found.state == UNSTEADY_STALLED && found.at == 4);
    assert_near(found.change, -0.8, 1e-9);
}

TEST(too_few_seconds_or_requests_tell_nothing)
{
    assert_true(steadiness_judge((const double[]){100, 200, 300, 400}, 4, 1).state == STEADY);
    assert_true(steadiness_judge((const double[]){1, 0, 1, 2, 2, 3}, 6, 1).state == STEADY);
}

TEST(a_warm_up_ends_only_once_the_rate_has_stopped_rising)
{
    const double rates[] = {100, 200, 300, 400, 500, 600, 601, 598, 602, 600};
    for (size_t count = 0; count < 9; count++)
        assert_false(steadiness_reached(rates, count));
    assert_true(steadiness_reached(rates, 10));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trends_are_caught_and_steady_windows_are_left_alone),
        cmocka_unit_test(a_stall_is_found_with_its_second),
        cmocka_unit_test(too_few_seconds_or_requests_tell_nothing),
        cmocka_unit_test(a_warm_up_ends_only_once_the_rate_has_stopped_rising),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
