/* Each method's standard error, on cases small enough to work by hand, and the flags. */
#include "tests/support/trials.h"

/* Student's t at 97.5%, from a printed table. */
static const double T2 = 4.302653, T4 = 2.776445;

TEST(rounds_give_a_paired_t_test)
{
    /* The differences are 2, 3 and 4, whatever the rounds' own levels: mean 3, sd 1. */
    const struct analysis *found =
        trials_analyse(trials_sharing_boots(trials_linear("3", "0:10,20,30 1:12,23,34 2:11,21,33")));
    const struct number *effect = &found->changes[0].effect;
    assert_int_equal(found->method, METHOD_BY_ROUND);
    assert_near(effect->est, 3, 1e-12);
    assert_near(effect->se, 1 / sqrt(3), 1e-12);
    assert_near(effect->df, 2, 0);
    assert_near(effect->hi, 3 + T2 / sqrt(3), 1e-6);
    assert_near(effect->p, 1 - sqrt(27.0 / 29), 1e-12); /* with 2 df, p = 1 - t / sqrt(2 + t^2) */
    assert_near(effect->pct, 15, 1e-10);
    assert_true(found->flags.drift);
}

TEST(few_rounds_without_shared_boots_take_the_error_from_the_residuals)
{
    /* Each cell's residuals are plus and minus 1, 1, 1 and 3. */
    const struct analysis *found = trials_analyse(trials_linear("4", "0:11,19 1:21,29 2:31,39 3:37,53"));
    assert_int_equal(found->method, METHOD_RESIDUALS);
    /* Each residual variance of 2 lacks a quarter that went into the round's mean, and a mean has half of it. */
    assert_near(found->changes[0].effect.se, sqrt(2 * (2 / 0.75) / 2), 1e-9);
    assert_near(found->changes[0].effect.df, 2 * 0.75, 1e-9);
    assert_true(found->changes[2].effect.se > 2 * found->changes[0].effect.se);
}

TEST(repeats_within_a_round_count_as_one)
{
    struct dataset *data = trials_linear("2", "0:10,20,30 1:11,23,34");
    trials_add(data, (uint16_t[]){1}, 1, &(double){13});
    const struct analysis *found = trials_analyse(data);
    assert_int_equal(found->trials, 7);
    assert_near(found->total.est, 3, 1e-12);
    assert_near(found->total.se, 1 / sqrt(3), 1e-12);
}

TEST(without_rounds_each_cell_brings_its_own_variance)
{
    /* Variances 1 and 4 over 3 trials each: se^2 = 5/3, df = (5/3)^2 / ((1/9 + 16/9) / 2) = 50/17. */
    const struct analysis *found = trials_analyse(trials_without_rounds(trials_linear("2", "0:9,10,11 1:18,20,22")));
    assert_int_equal(found->method, METHOD_WELCH);
    assert_near(found->total.se, sqrt(5.0 / 3), 1e-12);
    assert_near(found->total.df, 50.0 / 17, 1e-12);
    assert_false(found->flags.rounds_ignored);
}

TEST(cells_run_once_borrow_the_variance_of_the_others)
{
    /* The variance is 2.5 on 4 df, so se^2 = 2.5 (1/5 + 1). */
    const struct analysis *found = trials_analyse(trials_linear("2", "0:8,9,10,11,12 1:20"));
    assert_int_equal(found->method, METHOD_POOLED);
    assert_true(found->flags.rounds_ignored);
    assert_near(found->total.lo, 10 - T4 * sqrt(3), 1e-6);
}

TEST(one_trial_of_each_cell_takes_its_noise_from_the_small_effects)
{
    /* 100 + 10 A + B + 0.5 C + 0.5 AB + AC + 1.5 BC + 0.5 ABC in +-1 coding, so the effects are 20, 2, 1, 1, 2, 3, 1.
     * Their median is 2; without the 20 it is 1.5, and the pseudo standard error 2.25. */
    const struct analysis *found =
        trials_analyse(trials_linear("222", "000:91 100:109 010:90 110:108 001:88 101:108 011:91 111:115"));
    assert_int_equal(found->method, METHOD_LENTH);
    assert_near(found->changes[0].effect.est, 20, 1e-12);
    assert_near(found->changes[0].effect.se, 2.25, 1e-12);
    assert_near(found->changes[0].effect.df, 7.0 / 3, 1e-12);
}

TEST(nothing_repeated_gives_no_interval_and_no_verdict_but_undecided)
{
    const struct analysis *found = trials_analyse(trials_of("22", "00:100 10:125 01:130 11:182"));
    assert_int_equal(found->method, METHOD_NONE);
    assert_near(found->pairs[0].interaction.pct, 12, 1e-10);
    assert_false(number_has_interval(&found->pairs[0].interaction));
    assert_int_equal(found->pairs[0].interaction.verdict, VERDICT_UNDECIDED);
}

TEST(trials_without_noise_give_an_interval_without_width)
{
    const struct analysis *found = trials_analyse(trials_of("22", "00:10,10 10:20,20 01:30,30 11:60,60"));
    assert_true(found->flags.exact);
    assert_false(found->flags.drift);
    assert_true(found->total.se == 0 && isnan(found->total.df) && found->total.p == 0);
    assert_true(found->pairs[0].interaction.p == 1);
    assert_int_equal(found->pairs[0].interaction.verdict, VERDICT_INDEPENDENT);
}

TEST(a_hole_does_not_pass_drift_off_as_an_effect)
{
    /* Level 2 misses the fast round. Its plain mean is 15 below the baseline's, though it is 5 above in every round. */
    const struct analysis *found = trials_analyse(trials_linear("3", "0:10,20,75 1:11,21,76 2:15,25,x"));
    assert_near(found->changes[1].effect.est, 5, 1e-12);
    assert_near(found->baseline.value, 35, 1e-12);
    assert_true(found->changes[1].effect.se == 0);
    assert_int_equal(found->failed, 1);
}

TEST(short_rounds_and_cells_seen_once_are_dropped)
{
    const struct analysis *found = trials_analyse(trials_linear("4", "0:10,11,99 1:20,22,99 2:30,31 3:40"));
    assert_int_equal(found->trials, 9);
    assert_int_equal(found->rounds, 2);
    assert_int_equal(found->cells, 3);
    assert_true(found->flags.dropped);
    assert_near(found->changes[0].effect.est, 10.5, 1e-12);
    assert_int_equal(found->changes[2].effect.tier, TIER_UNKNOWN);
}

enum {
    CELLS = 6,
    ROUNDS = 7
};

/* Least squares the slow way: cell means and round levels in turn, until they settle. */
static double slow_difference(double z[CELLS][ROUNDS], size_t left_out)
{
    double mean[CELLS] = {0}, drift[ROUNDS] = {0};
    for (int pass = 0; pass < 200; pass++) {
        double sums[ROUNDS] = {0}, counts[ROUNDS] = {0};
        for (size_t c = 0; c < CELLS; c++) {
            double sum = 0, count = 0;
            for (size_t r = 0; r < ROUNDS; r++) {
                bool there = r != left_out && !isnan(z[c][r]);
                sum += there ? z[c][r] - drift[r] : 0;
                count += there;
            }
            mean[c] = sum / count;
            for (size_t r = 0; r < ROUNDS; r++) {
                sums[r] += isnan(z[c][r]) ? 0 : z[c][r] - mean[c];
                counts[r] += !isnan(z[c][r]);
            }
        }
        for (size_t r = 0; r < ROUNDS; r++)
            drift[r] = sums[r] / counts[r];
    }
    return mean[1] - mean[0];
}

TEST(the_jackknife_with_holes_agrees_with_refitting_from_scratch)
{
    struct random random = {5};
    for (size_t attempt = 0; attempt < 20; attempt++) {
        struct dataset *data = trials_new("6");
        data->settings.linear = true;
        double z[CELLS][ROUNDS], refits[ROUNDS], mean = 0, squares = 0;
        for (size_t r = 0; r < ROUNDS; r++) {
            size_t hole = random_below(&random, CELLS + 2), other_hole = r < 3 ? r : CELLS;
            for (uint16_t c = 0; c < (uint16_t)CELLS; c++) {
                z[c][r] = c == hole || c == other_hole ? NAN : 10 * (double)r + c + random_unit(&random);
                trials_add(data, &c, r + 1, &z[c][r]);
            }
        }
        for (size_t r = 0; r < ROUNDS; r++)
            mean += (refits[r] = slow_difference(z, r)) / ROUNDS;
        for (size_t r = 0; r < ROUNDS; r++)
            squares += (refits[r] - mean) * (refits[r] - mean);
        const struct number *effect = &trials_analyse(data)->changes[0].effect;
        assert_near(effect->est, slow_difference(z, ROUNDS), 1e-9);
        assert_near(effect->se, sqrt(squares * (ROUNDS - 1) / ROUNDS), 1e-9);
    }
}

TEST(one_hole_costs_a_wide_sum_only_its_share_of_a_degree_of_freedom)
{
    struct dataset *data = trials_random("2222", 5, &(struct random){1});
    data->metrics->values[0] = NAN; /* the baseline's first round */
    const struct analysis *found = trials_analyse(data);
    assert_near(found->total.df, 3, 0);
    assert_near(found->changes[0].effect.df, 4 - 1.0 / 16, 1e-12);
}

TEST(an_outlier_is_named_and_kept)
{
    const struct analysis *found =
        trials_analyse(trials_without_rounds(trials_linear("2", "0:10,11,9,10,12,8,10 1:20,21,19,22,18,20,55")));
    assert_true(found->flags.outlier);
    assert_int_equal(found->flags.outlier_row, 13);
    assert_near(found->total.est, 15, 1e-12);
    assert_false(trials_analyse(trials_random("222", 5, &(struct random){1}))->flags.outlier);
}

TEST(two_modes_need_three_trials_each)
{
    assert_true(trials_analyse(trials_without_rounds(trials_of("", ":50,51,52,50,51,52,51,80,81,82")))->flags.bimodal);
    assert_false(trials_analyse(trials_without_rounds(trials_of("", ":50,51,52,50,51,52,51,50,81,82")))->flags.bimodal);
}

TEST(the_log_scale_refuses_zero_and_names_the_row)
{
    struct analyses analyses;
    struct error err;
    assert_false(analyses_run(trials_of("2", "0:1,2 1:0,3"), &analyses, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_contains(err.message, "row 3");
    assert_contains(err.message, "--scale linear");
}

TEST(a_linear_baseline_of_zero_gives_no_percentages_and_no_equivalence)
{
    const struct analysis *found = trials_analyse(trials_linear("22", "00:0,0 10:5,5 01:0,0 11:5,5"));
    assert_true(isnan(found->total.pct));
    assert_null(found->smallest);
    assert_int_equal(found->changes[0].effect.verdict, VERDICT_BETTER);
    assert_int_equal(found->pairs[0].interaction.verdict, VERDICT_UNDECIDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_give_a_paired_t_test),
        cmocka_unit_test(few_rounds_without_shared_boots_take_the_error_from_the_residuals),
        cmocka_unit_test(repeats_within_a_round_count_as_one),
        cmocka_unit_test(without_rounds_each_cell_brings_its_own_variance),
        cmocka_unit_test(cells_run_once_borrow_the_variance_of_the_others),
        cmocka_unit_test(one_trial_of_each_cell_takes_its_noise_from_the_small_effects),
        cmocka_unit_test(nothing_repeated_gives_no_interval_and_no_verdict_but_undecided),
        cmocka_unit_test(trials_without_noise_give_an_interval_without_width),
        cmocka_unit_test(a_hole_does_not_pass_drift_off_as_an_effect),
        cmocka_unit_test(short_rounds_and_cells_seen_once_are_dropped),
        cmocka_unit_test(the_jackknife_with_holes_agrees_with_refitting_from_scratch),
        cmocka_unit_test(one_hole_costs_a_wide_sum_only_its_share_of_a_degree_of_freedom),
        cmocka_unit_test(an_outlier_is_named_and_kept),
        cmocka_unit_test(two_modes_need_three_trials_each),
        cmocka_unit_test(the_log_scale_refuses_zero_and_names_the_row),
        cmocka_unit_test(a_linear_baseline_of_zero_gives_no_percentages_and_no_equivalence),
    };
    return cmocka_run_group_tests(tests, NULL, trials_release);
}
