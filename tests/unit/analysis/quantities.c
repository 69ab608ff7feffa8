/* Effects, pairs, credit, tiers and verdicts. */
#include "tests/support/trials.h"

/* a gives +25% first and +40% last. */
static const char AUTHOR[] = "00:100,200,50 10:125,250,62.5 01:130,260,65 11:182,364,91";

TEST(a_gain_that_depends_on_the_order_is_priced_first_last_and_over_both)
{
    const struct analysis *found = trials_analyse(trials_of("22", AUTHOR));
    const struct credit *a = found->credits;
    assert_near(a->first.pct, 25, 1e-9);
    assert_near(a->last.pct, 40, 1e-9);
    assert_near(a->gap.pct, 12, 1e-9);
    assert_near(a->shapley.pct, 100 * (sqrt(1.25 * 1.4) - 1), 1e-9);
    assert_near(a->least_pct, 25, 1e-9);
    assert_near(a->most_pct, 40, 1e-9);
    assert_near(found->credits[1].step.pct, 45.6, 1e-9);
    assert_near(found->pairs[0].expected.pct, 62.5, 1e-9);
    assert_near(found->pairs[0].observed.pct, 82, 1e-9);
    assert_near(found->baseline.value, 100, 1e-9);
    assert_int_equal(found->pairs[0].interaction.verdict, VERDICT_SYNERGY);
}

TEST(the_direction_changes_verdicts_and_no_number)
{
    struct dataset *data = trials_of("22", AUTHOR);
    data->metrics->lower_is_better = true;
    const struct analysis *found = trials_analyse(data);
    assert_near(found->total.pct, 82, 1e-9);
    assert_int_equal(found->changes[0].effect.verdict, VERDICT_WORSE);
    assert_int_equal(found->pairs[0].interaction.verdict, VERDICT_OVERLAP);
    assert_null(found->smallest);
}

TEST(the_target_is_the_best_level_in_the_metrics_direction)
{
    struct dataset *data = trials_of("3", "0:10,10 1:20,20 2:5,5");
    assert_string_equal(trials_analyse(data)->credits->target->name, "a=1");
    data->metrics->lower_is_better = true;
    assert_string_equal(trials_analyse(data)->credits->target->name, "a=2");
    data->factors->baseline = 2;
    assert_string_equal(trials_analyse(data)->credits->target->name, "a=0");
}

TEST(holm_multiplies_the_smallest_p_by_the_size_of_the_family)
{
    const struct analysis *found =
        trials_analyse(trials_sharing_boots(trials_linear("3", "0:10,20,30 1:12,23,34 2:11,20,32")));
    const struct number *clear = &found->changes[0].effect, *faint = &found->changes[1].effect;
    assert_near(clear->p_holm, 2 * clear->p, 1e-15);
    assert_near(faint->p_holm, faint->p, 1e-15);
    assert_true(clear->p < 0.05); /* alone, it would have been called better */
    assert_int_equal(clear->verdict, VERDICT_UNDECIDED);
    assert_in_range(clear->rounds_needed, 4, 6);
}

TEST(a_ladder_measures_steps_assumes_the_rest_and_knows_no_interaction)
{
    const struct analysis *found = trials_analyse(trials_linear("222", "000:10,11 100:13,14 110:18,20 111:19,20"));
    const struct credit *b = &found->credits[1];
    assert_int_equal(b->step.tier, TIER_MEASURED);
    assert_int_equal(b->first.tier, TIER_ASSUMED);
    assert_near(b->first.est, 5.5, 1e-12);
    assert_false(number_has_interval(&b->first));
    assert_int_equal(b->gap.verdict, VERDICT_UNKNOWN);
    assert_int_equal(found->pairs[0].interaction.verdict, VERDICT_UNKNOWN);
    assert_int_equal(found->order_tier, TIER_ASSUMED);
}

TEST(a_cell_that_always_fails_is_predicted_from_the_other_seven)
{
    /* With no three-way interaction it would be 20, but the seven cannot show that there is none. */
    const struct analysis *found =
        trials_analyse(trials_linear("222", "000:10 100:12 010:13 001:11 110:19 101:14 011:13 111:x"));
    assert_true(analysis_fails(found, 7));
    assert_int_equal(found->total.tier, TIER_PREDICTED);
    assert_true(found->all_on.lo < 18 && found->all_on.hi > 20 && found->all_on.value > 14);
    assert_near(found->total.unmeasured, 0.5, 1e-12);
}

static double pairwise_value(const uint16_t *x)
{
    return 50 + 3 * x[0] + 2 * x[1] - x[2] * x[2] + 7 * x[3] + 4 * (x[0] == 2) * x[1] - 5 * x[1] * (x[2] == 3) +
           x[0] * x[3];
}

TEST(where_only_pairs_interact_predictions_come_close_to_the_full_design)
{
    struct dataset *full = trials_new("3242"), *holed = trials_new("3242");
    full->settings.linear = holed->settings.linear = true;
    full->factors[2].baseline = holed->factors[2].baseline = 1;
    uint16_t levels[4] = {0};
    size_t index = 0;
    do {
        trials_add(full, levels, 0, &(double){pairwise_value(levels)});
        if (index++ % 7 != 0)
            trials_add(holed, levels, 0, &(double){pairwise_value(levels)});
    } while (trials_next_cell(full, levels));

    const struct analysis *truth = trials_analyse(full), *found = trials_analyse(holed);
    for (size_t i = 0; i < truth->change_count; i++) {
        assert_int_equal(found->changes[i].effect.tier, TIER_PREDICTED);
        assert_near(found->changes[i].effect.est, truth->changes[i].effect.est, 0.05);
    }
    assert_int_equal(truth->pair_count, 17);
    size_t known = 0;
    for (size_t i = 0; i < truth->pair_count; i++) {
        if (!number_known(&found->pairs[i].interaction))
            continue; /* half of a corner is missing */
        known++;
        assert_near(found->pairs[i].interaction.est, truth->pairs[i].interaction.est, 0.05);
        assert_near(found->pairs[i].observed.est, truth->pairs[i].observed.est, 0.05);
    }
    assert_in_range(known, 12, 17);
    for (size_t f = 0; f < 4; f++)
        assert_near(found->credits[f].shapley.est, truth->credits[f].shapley.est, 0.05);
}

TEST(sixteen_factors_of_eight_levels_need_not_list_their_cells)
{
    struct dataset *data = trials_new("8888888888888888");
    data->settings.linear = true;
    uint16_t levels[16] = {0};
    trials_add(data, levels, 0, &(double){100});
    for (size_t f = 0; f < 16; levels[f++] = 0)
        for (levels[f] = 1; levels[f] < 8; levels[f]++)
            trials_add(data, levels, 0, &(double){100 + levels[f]});
    const struct analysis *found = trials_analyse(data);
    assert_true(found->pairs_omitted);
    assert_int_equal(found->changes[2].effect.tier, TIER_ASSUMED);
    assert_near(found->changes[2].effect.est, 3, 1e-6);
    assert_near(found->total.est, 16 * 7, 1e-6);
}

TEST(sixty_four_factors_get_effects_credit_and_steps)
{
    char shape[DATASET_MAX_FACTORS + 1] = {0};
    struct dataset *data = trials_new(memset(shape, '2', DATASET_MAX_FACTORS));
    data->settings.linear = true;
    for (size_t odd_one = 0; odd_one <= DATASET_MAX_FACTORS; odd_one++) {
        for (uint16_t rest = 0; rest < 2; rest++) {
            uint16_t levels[DATASET_MAX_FACTORS];
            double value = 100;
            for (size_t f = 0; f < DATASET_MAX_FACTORS; f++)
                value += levels[f] = f == odd_one ? !rest : rest;
            trials_add(data, levels, 0, &(double){value + 10 * levels[0] * levels[63]});
        }
    }
    const struct analysis *found = trials_analyse(data);
    assert_near(found->changes[30].effect.est, 1, 0.2);
    assert_near(found->credits[63].shapley.est, 6, 1);
    assert_null(found->best);
    assert_near(found->total.est, 74, 1e-9);
    assert_near(found->credits[63].first.est, 1, 1e-9);
    assert_near(found->credits[63].last.est, 11, 1e-9);
    assert_int_equal(found->credits[30].step.tier, TIER_PREDICTED);
}

TEST(a_context_factor_is_analysed_at_each_level_and_never_ordered)
{
    struct dataset *data = trials_of("221", "110:10,10 010:20,20 000:10,10 100:15,15");
    data->factors[1].context = true;
    struct analyses found = trials_analyse_all(data);
    assert_int_equal(found.part_count, 2);
    assert_string_equal(found.parts[0].label, "b=0");
    assert_int_equal(found.parts[0].data->factor_count, 1);
    assert_near(found.parts[0].total.pct, 50, 1e-9);
    assert_near(found.parts[1].total.pct, -50, 1e-9);
}

static struct dataset *two_metrics(void)
{
    struct dataset *data = trials_new("2");
    *ARENA_PUSH(data->arena, data->metrics, data->metric_count) = (struct dataset_metric){.name = "z"};
    data->pattern = "*";
    for (size_t round = 1; round <= 3; round++) {
        double wobble = 1 + 0.01 * ((double)round - 2);
        trials_add(data, (uint16_t[]){0}, round, (double[]){10, 1000});
        trials_add(data, (uint16_t[]){1}, round, (double[]){40 * wobble, 1000 / wobble});
    }
    return data;
}

TEST(a_pattern_adds_the_geometric_mean_and_corrects_over_all_metrics)
{
    struct analyses found = trials_analyse_all(two_metrics());
    assert_int_equal(found.part_count, 3);
    assert_true(found.parts[0].geometric_mean);
    assert_near(found.parts[0].baseline.value, 100, 1e-9);
    assert_near(found.parts[0].total.pct, 100, 1e-9);
    const struct number *effect = &found.parts[1].changes->effect;
    assert_near(effect->p_holm, 2 * effect->p, 1e-15); /* second of three */
}

TEST(metrics_of_opposite_directions_have_no_geometric_mean)
{
    struct dataset *data = two_metrics();
    data->metrics[1].lower_is_better = true;
    assert_int_equal(trials_analyse_all(data).part_count, 2);
}

TEST(patterns_match_stars_and_take_brackets_as_they_are)
{
    assert_true(dataset_matches("*.rps", "LRANGE_100.rps.rps"));
    assert_true(dataset_matches("p?? [ms]*", "p99 [ms]"));
    assert_false(dataset_matches("*.rps", "GET.rps_max"));
    assert_false(dataset_matches("G*T", "GETS"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gain_that_depends_on_the_order_is_priced_first_last_and_over_both),
        cmocka_unit_test(the_direction_changes_verdicts_and_no_number),
        cmocka_unit_test(the_target_is_the_best_level_in_the_metrics_direction),
        cmocka_unit_test(holm_multiplies_the_smallest_p_by_the_size_of_the_family),
        cmocka_unit_test(a_ladder_measures_steps_assumes_the_rest_and_knows_no_interaction),
        cmocka_unit_test(a_cell_that_always_fails_is_predicted_from_the_other_seven),
        cmocka_unit_test(where_only_pairs_interact_predictions_come_close_to_the_full_design),
        cmocka_unit_test(sixteen_factors_of_eight_levels_need_not_list_their_cells),
        cmocka_unit_test(sixty_four_factors_get_effects_credit_and_steps),
        cmocka_unit_test(a_context_factor_is_analysed_at_each_level_and_never_ordered),
        cmocka_unit_test(a_pattern_adds_the_geometric_mean_and_corrects_over_all_metrics),
        cmocka_unit_test(metrics_of_opposite_directions_have_no_geometric_mean),
        cmocka_unit_test(patterns_match_stars_and_take_brackets_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, trials_release);
}
