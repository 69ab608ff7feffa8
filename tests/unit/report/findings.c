/* The sentences, on data whose truth is known. */
#include "experiments/report/findings/findings.h"
#include "base/buffer.h"
#include "tests/support/trials.h"

static const char *said(const struct dataset *data)
{
    struct analyses analyses = trials_analyse_all(data);
    struct findings findings = findings_of(data->arena, &analyses);
    struct buffer text = {0};
    for (size_t i = 0; i < findings.count; i++) {
        assert_true(i == 0 || findings.items[i - 1].topic <= findings.items[i].topic);
        buffer_printf(&text, "%s\n", findings.items[i].text);
    }
    assert_null(strstr(buffer_text(&text), "nan"));
    assert_null(strchr(buffer_text(&text), '?'));
    return buffer_finish(&text, data->arena);
}

static const char AUTHOR[] = "00:100,100 10:125,125 01:130,130 11:182,182";

TEST(an_interaction_is_told_as_a_condition)
{
    const char *text = said(trials_of("22", AUTHOR));
    assert_contains(text, "Use b, then a: y goes from 100 to 182, +82%.");
    assert_contains(text, "a gives +40% with b, and +25% without b. The two reinforce each other.");
    assert_contains(text, "no noise at all");
}

TEST(better_and_worse_follow_the_metrics_direction)
{
    struct dataset *data = trials_of("22", "00:100,100 10:50,50 01:50,50 11:20,20");
    assert_contains(said(data), "a hurts: -60% with b, and -50% without b.");
    assert_contains(said(data), "Keep the baseline");
    data->metrics->lower_is_better = true;
    assert_contains(said(data), "Use a and b: y goes from 100 to 20.0, -80%.");
    assert_contains(said(data), "The two reinforce each other.");
}

TEST(what_cannot_be_told_is_never_called_independent)
{
    struct dataset *data = trials_of("22", "00:100,110,95 10:125,115,130 01:130,140,120 11:150,175,160");
    data->stored = true;
    const char *text = said(data);
    assert_contains(text, "Cannot tell yet whether a and b interact: -");
    assert_contains(text, "more rounds would tell");
    assert_contains(text, "set `rounds: ");
    assert_null(strstr(text, "independent"));
    assert_contains(said(trials_of("22", "00:100 10:100 01:100 11:104")), "interact: +4.0%, not repeated.");
}

TEST(an_unknown_answer_names_the_design_that_would_give_it)
{
    const char *text = said(trials_of("22222", "00000:10 10000:11 11000:12 11100:13 11110:14 11111:15"));
    assert_contains(text, "run `design: first-and-last`");
    assert_contains(text, "run `design: fraction`, or for one pair add `{pair: [a, b]}`");
    assert_contains(text, "The largest steps in the declared order: a +10%");
}

TEST(a_cell_that_always_failed_is_named_with_its_cause_and_no_design_is_blamed)
{
    struct dataset *data = trials_of("22", "00:10,11 10:12,13 01:14,15 11:x,x");
    data->cells[3].cause = "the server crashed\nwith a long log";
    const char *text = said(data);
    assert_contains(text, "1 cell always failed: a + b (the server crashed).");
    assert_contains(text, "No change has yet been shown to improve y.");
    assert_null(strstr(text, "design:"));
    assert_contains(said(trials_of("22", "00:x 11:x")), "No trial has a value of y");
    assert_contains(said(trials_new("22")), "No trial has a value of y");
}

TEST(no_design_is_offered_for_what_the_constraints_forbid)
{
    struct dataset *data = trials_of("222", "000:10,11 100:12,13 110:14,15 001:16,17 101:x,x 111:x,x");
    dataset_require(data, 1, (struct dataset_term){0, 1});
    assert_contains(said(data), "have no results, or are ruled out");
    assert_null(strstr(said(data), "design:"));
}

TEST(one_interval_without_width_is_enough_for_a_warning)
{
    assert_contains(said(trials_sharing_boots(trials_linear("3", "0:10,11 1:12,13 2:20,25"))),
                    "Some repeats show no noise");
}

TEST(a_pair_that_overlaps_by_construction_is_marked)
{
    struct dataset *data = trials_of("22", "00:100,100 10:120,120 01:130,130 11:130,130");
    data->factors[1].overrides = 1;
    assert_contains(said(data), "so they overlap by construction");
}

TEST(each_context_is_named_and_what_they_share_is_said_once)
{
    struct dataset *data = trials_of("22", "00:10,10 10:15,15 01:20,20 11:10,10");
    data->factors[1].context = true;
    dataset_note(data, "extended", "The run was extended by hand.");
    const char *text = said(data);
    assert_contains(text, "b=0: a=1 is better than 0: +50%");
    assert_contains(text, "b=1: a=1 is worse than 0: -50%");
    assert_contains(text, "\nThe repeats show no noise");
    assert_null(strstr(strstr(text, "no noise") + 1, "no noise"));
    assert_true(text_ends(text, "The run was extended by hand.\n"));
}

TEST(any_pattern_of_failures_gives_whole_sentences)
{
    static const char *const shapes[] = {"", "2", "4", "22", "32", "222", "242", "22222"};
    struct random random = {1};
    for (size_t attempt = 0; attempt < 400; attempt++) {
        struct dataset *data = trials_random(shapes[attempt % COUNT_OF(shapes)], 1 + attempt % 3, &random);
        double failing = random_unit(&random);
        for (size_t r = 0; r < data->row_count; r++)
            if (random_unit(&random) < failing)
                data->metrics->values[r] = NAN;
        data->settings.linear = attempt % 5 == 0;
        if (data->factor_count > 1 && attempt % 7 == 0)
            data->factors[1].context = true;
        if (data->factor_count > 1 && attempt % 11 == 0)
            dataset_require(data, 0, (struct dataset_term){1, 1});
        assert_true(text_ends(said(data), ".\n"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interaction_is_told_as_a_condition),
        cmocka_unit_test(better_and_worse_follow_the_metrics_direction),
        cmocka_unit_test(what_cannot_be_told_is_never_called_independent),
        cmocka_unit_test(an_unknown_answer_names_the_design_that_would_give_it),
        cmocka_unit_test(a_cell_that_always_failed_is_named_with_its_cause_and_no_design_is_blamed),
        cmocka_unit_test(no_design_is_offered_for_what_the_constraints_forbid),
        cmocka_unit_test(one_interval_without_width_is_enough_for_a_warning),
        cmocka_unit_test(a_pair_that_overlaps_by_construction_is_marked),
        cmocka_unit_test(each_context_is_named_and_what_they_share_is_said_once),
        cmocka_unit_test(any_pattern_of_failures_gives_whole_sentences),
    };
    return cmocka_run_group_tests(tests, NULL, trials_release);
}
