/* Two runs compared, and the gate on one factor. */
#include "experiments/analysis/comparison.h"
#include "tests/support/trials.h"

static const char BEFORE[] = "0:99,100,101 1:199,200,201";

static struct comparison compare(const struct dataset *before, const struct dataset *after)
{
    struct comparison comparison;
    struct error err;
    if (!comparison_run(&(struct comparison_request){before, .after = after}, &comparison, &err)) {
        fail_msg("%s", err.message);
        abort();
    }
    return comparison;
}

static enum verdict all_on_verdict(const char *after)
{
    return compare(trials_linear("2", BEFORE), trials_linear("2", after))
        .parts->values[COMPARED_ALL_ON]
        .difference.verdict;
}

TEST(a_difference_adds_the_variances_of_both_runs)
{
    struct comparison found = compare(trials_linear("2", BEFORE), trials_linear("2", "0:88,90,92 1:199,200,201"));
    const struct number *difference = &found.parts->values[COMPARED_BASELINE].difference;
    assert_near(difference->est, -10, 1e-12);
    assert_near(difference->se, sqrt(5.0 / 3), 1e-12);
    assert_near(difference->df, 50.0 / 17, 1e-12);
    assert_near(difference->p_holm, 3 * difference->p, 1e-15);
    assert_int_equal(found.parts->values[COMPARED_BASELINE].difference.verdict, VERDICT_REGRESSED);
}

TEST(a_regression_is_both_sure_and_beyond_the_margin)
{
    assert_int_equal(all_on_verdict("0:99,100,101 1:179,180,181"), VERDICT_REGRESSED);
    assert_int_equal(all_on_verdict("0:99,100,101 1:219,220,221"), VERDICT_IMPROVED);
    assert_int_equal(all_on_verdict("0:99,100,101 1:198,199,200"), VERDICT_UNCHANGED);
    assert_int_equal(all_on_verdict("0:99,100,101 1:195,196,197"), VERDICT_UNDECIDED);
    assert_int_equal(all_on_verdict("0:99,100,101 1:140,180,220"), VERDICT_UNDECIDED);
}

TEST(a_faster_baseline_shrinks_the_effect_and_fails_no_gate)
{
    struct comparison found = compare(trials_linear("2", BEFORE), trials_linear("2", "0:149,150,151 1:199,200,201"));
    assert_int_equal(found.parts->effects[0].verdict, VERDICT_REGRESSED);
    assert_int_equal(found.regressions, 0);
}

TEST(a_cell_that_now_always_fails_is_a_regression)
{
    assert_int_equal(all_on_verdict("0:99,100,101 1:x,x,x"), VERDICT_REGRESSED);
    assert_int_equal(compare(trials_of("2", BEFORE), trials_of("2", "0:x 1:x")).parts->broken_count, 2);
    struct comparison found =
        compare(trials_of("22", "00:5,5 10:6,6 01:7,7 11:8,8"), trials_of("22", "00:5,5 10:x,x 01:7,7 11:8,8"));
    assert_int_equal(found.regressions, 1);
    assert_int_equal(found.parts->common_cells, 3);
}

TEST(levels_are_matched_by_name_and_an_extra_factor_is_held_at_its_baseline)
{
    struct dataset *after = trials_of("22", "10:99,100,101 00:199,200,201 11:5,5,5 01:7,7,7");
    after->factors[0].levels = (const char *[]){"1", "0"};
    struct comparison found = compare(trials_of("2", BEFORE), after);
    assert_near(found.parts->values[COMPARED_BASELINE].difference.est, 0, 1e-12);
    assert_near(found.parts->values[COMPARED_MEAN].difference.est, 0, 1e-12);
    assert_contains(found.after->notes[0].text, "b=0");
}

static void assert_refused(const struct dataset *before, const struct dataset *after, const char *cause)
{
    struct comparison comparison;
    struct error err;
    assert_false(comparison_run(&(struct comparison_request){before, .after = after}, &comparison, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_contains(err.message, cause);
}

TEST(nothing_to_go_by_is_an_error_and_never_a_pass)
{
    assert_refused(trials_of("2", BEFORE), trials_of("2", "0:100 1:200"), "no interval");
    assert_refused(trials_of("2", "0:1,2"), trials_of("2", "1:1,2"), "no cell has a result in both");
    struct dataset *other = trials_of("2", BEFORE);
    other->factors->name = "elsewhere";
    assert_refused(trials_of("2", BEFORE), other, "no factor in common");
    other->metrics->name = "z";
    assert_refused(trials_of("2", BEFORE), other, "no metric in common");
}

/* The exit status of `analyze --gate a`. */
static int gate(const char *cells)
{
    struct analyses analyses = trials_analyse_all(trials_of("2", cells));
    struct error err;
    struct gate found;
    assert_true(gate_judge(&analyses, &(const char *){"a"}, 1, &found, &err));
    return found.verdict == GATE_FAILED ? 3 : gate_check_evidence(&found, &err) ? 0 : 2;
}

TEST(the_gate_fails_on_a_sure_loss_beyond_the_margin_or_a_broken_level)
{
    assert_int_equal(gate("0:100,101,99 1:80,81,80"), 3);
    assert_int_equal(gate("0:100,101,99 1:x,x,x"), 3);
    assert_int_equal(gate("0:100,100,100 1:96,95,97"), 0); /* surely worse, but by 4% */
    assert_int_equal(gate("0:100,101,99 1:60,80,110"), 0);
    assert_int_equal(gate("0:100,101,99 1:120,121,120"), 0);
    assert_int_equal(gate("0:100 1:50"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_difference_adds_the_variances_of_both_runs),
        cmocka_unit_test(a_regression_is_both_sure_and_beyond_the_margin),
        cmocka_unit_test(a_faster_baseline_shrinks_the_effect_and_fails_no_gate),
        cmocka_unit_test(a_cell_that_now_always_fails_is_a_regression),
        cmocka_unit_test(levels_are_matched_by_name_and_an_extra_factor_is_held_at_its_baseline),
        cmocka_unit_test(nothing_to_go_by_is_an_error_and_never_a_pass),
        cmocka_unit_test(the_gate_fails_on_a_sure_loss_beyond_the_margin_or_a_broken_level),
    };
    return cmocka_run_group_tests(tests, NULL, trials_release);
}
