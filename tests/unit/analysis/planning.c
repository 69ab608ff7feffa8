/* What a design can answer, the pilot, and the stopping rule. */
#include "experiments/analysis/planning.h"
#include "tests/support/trials.h"

static const char FIRST_AND_LAST[] = "0000:1 1000:1 0100:1 0010:1 0001:1 0111:1 1011:1 1101:1 1110:1 1111:1";

TEST(a_full_design_measures_everything)
{
    struct coverage coverage = planning_coverage(trials_random("2222", 1, &(struct random){1}));
    for (size_t question = 0; question < QUESTION_COUNT; question++)
        assert_int_equal(coverage.answers[question].tier, TIER_MEASURED);
    assert_near(coverage.answers[QUESTION_GAP].weight_squares, 4, 1e-12);
    assert_near(coverage.answers[QUESTION_PAIRS].weight_squares, 1, 1e-12);
    assert_int_equal(coverage.interaction_count, 10);
}

TEST(first_and_last_finds_what_depends_on_the_order_but_not_with_whom)
{
    struct coverage coverage = planning_coverage(trials_of("2222", FIRST_AND_LAST));
    assert_int_equal(coverage.answers[QUESTION_GAP].tier, TIER_MEASURED);
    assert_int_equal(coverage.answers[QUESTION_SHAPLEY].tier, TIER_PREDICTED);
    assert_int_equal(coverage.answers[QUESTION_ORDER].tier, TIER_PREDICTED);
    assert_int_equal(coverage.answers[QUESTION_PAIRS].counts[TIER_UNKNOWN], 6);
}

TEST(the_pilot_takes_the_noise_from_the_differences)
{
    /* The differences are -1, 0 and 4: mean 1, variance 7. */
    const double a[] = {100, 200, NAN, 300}, b[] = {99, 200, 5, 304};
    struct dataset_settings settings = {.linear = true, .margin = 0.05, .alpha = 0.05};
    struct pilot pilot;
    struct error err;
    assert_true(planning_pilot(a, b, 4, settings, &pilot, &err));
    assert_int_equal(pilot.rounds, 3);
    assert_near(pilot.sigma, sqrt(3.5), 1e-12);
    assert_near(pilot.margin, 0.05 * 200.5, 1e-12);
    assert_false(pilot.biased);

    assert_true(planning_pilot((double[]){100, 101, 99}, (double[]){110, 112, 109}, 3, settings, &pilot, &err));
    assert_true(pilot.biased);
    assert_false(planning_pilot(a, b, 3, settings, &pilot, &err));
    assert_contains(err.message, "only 2 of");
}

TEST(rounds_follow_from_the_noise_and_the_margin)
{
    /* A gap at 2% noise has 0.04 / sqrt(R) as its error, and the margin is 0.0488. From a table of t:
     * 9 rounds give (2.306 + 1.397) 0.04 / 3 = 0.0494, and 10 give (2.262 + 1.383) 0.04 / 3.162 = 0.0461. */
    assert_int_equal(planning_rounds_to_clear(0.02, 4, log(1.05), 0.05), 10);
    /* One of 10 pairs, of size 0.113: 3 rounds give (14.09 + 1.061) 0.02 / 1.732 = 0.175, and 4 give 0.084. */
    assert_int_equal(planning_rounds_to_detect(0.02, 1, log(1.12), 0.05, 10), 4);
    assert_int_equal(planning_rounds_to_clear(0, 4, 0.05, 0.05), 3);
    assert_int_equal(planning_rounds_to_clear(0.02, 4, 0, 0.05), PLANNING_MAX_ROUNDS);
}

static bool stops(const char *cells, size_t rounds_done)
{
    struct look look;
    struct error err;
    assert_true(planning_look(trials_linear("2", cells), rounds_done, &look, &err));
    return look.stop;
}

TEST(auto_rounds_stop_only_at_a_look_and_with_a_third_of_alpha)
{
    const char *clear = "0:10,10,10,10,10 1:20,21,19,20,20";
    assert_true(stops(clear, 5));
    assert_false(stops(clear, 4));
    assert_false(stops(clear, 6));
    assert_true(stops(clear, 10));
    /* t = 3 / sqrt(0.8) = 3.35 on 4 df gives p = 0.028: under 0.05, but not under a third of it. */
    const char *nearly = "0:10,10,10,10,10 1:11,11,13,15,15";
    assert_int_equal(trials_analyse(trials_linear("2", nearly))->changes->effect.verdict, VERDICT_BETTER);
    assert_false(stops(nearly, 5));
    assert_true(stops(nearly, 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_design_measures_everything),
        cmocka_unit_test(first_and_last_finds_what_depends_on_the_order_but_not_with_whom),
        cmocka_unit_test(the_pilot_takes_the_noise_from_the_differences),
        cmocka_unit_test(rounds_follow_from_the_noise_and_the_margin),
        cmocka_unit_test(auto_rounds_stop_only_at_a_look_and_with_a_third_of_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, trials_release);
}
