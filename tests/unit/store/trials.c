#include "tests/support/stored.h"

static struct store_trial full_trial(void)
{
    struct store_trial trial = sample_trial(2, 1, 0.1 + 0.2);
    trial.testbed = "2";
    trial.started_s = 1700000000.25;
    *ARENA_PUSH(&arena, trial.evidence, trial.evidence_count) =
        (struct store_evidence){"server", "before", "it's", NULL, "caf\xe9 hunter22", "applied"};
    *ARENA_PUSH(&arena, trial.flags, trial.flag_count) = (struct store_flag){"throttled", NULL};
    *ARENA_PUSH(&arena, trial.boots, trial.boot_count) = (struct store_boot){"server", "b1"};
    *ARENA_PUSH(&arena, trial.artefacts, trial.artefact_count) =
        (struct store_artefact){"load.log", "\0\xff hunter22", 11};
    *ARENA_PUSH(&arena, trial.artefacts, trial.artefact_count) = (struct store_artefact){ARTEFACT_SEARCH, "122\n", 4};
    return trial;
}

static bool check_whole(void *count, const struct store_trial *trial, struct error *unused)
{
    (void)unused;
    assert_string_equal(trial->cell.name, "a=on");
    assert_true(trial->cell.level_count == 1 && trial->cell.levels[0] == 1 && trial->round == 2);
    assert_true(trial->metrics[0].value == 0.1 + 0.2 && trial->started_s == 1700000000.25);
    assert_string_equal(trial->testbed, "2");
    assert_null(trial->evidence[0].wanted);
    assert_string_equal(trial->evidence[0].observed, "caf\xef\xbf\xbd hunter22");
    assert_string_equal(trial->flags[0].name, "throttled");
    assert_string_equal(trial->boots[0].id, "b1");
    assert_int_equal(trial->artefacts[0].length, 11);
    assert_memory_equal(trial->artefacts[0].bytes, "\0\xff hunter22", 11);
    return ++*(int *)count;
}

static bool check_masked(void *count, const struct store_trial *trial, struct error *unused)
{
    (void)unused;
    assert_string_equal(trial->evidence[0].observed, "caf\xef\xbf\xbd ***");
    assert_memory_equal(trial->artefacts[0].bytes, "\0\xff ***", 7);
    assert_string_equal(trial->artefacts[1].bytes, "122\n");
    return ++*(int *)count;
}

/* Stores the full trial, has CHECK look at what comes back, and closes the store. */
static void read_back(struct store *store, bool (*check)(void *, const struct store_trial *, struct error *))
{
    int count = 0;
    int64_t run = add_run(store, sample_run("web"));
    add_trial(store, run, full_trial());
    assert_ok(store_each_trial(store, run, &(struct store_filter){.parts = STORE_ALL_PARTS}, check, &count, &err));
    assert_int_equal(count, 1);
    store_close(store);
}

TEST(a_trial_comes_back_whole_with_valid_text_and_raw_artefacts)
{
    read_back(open_store("x.db", STORE_WRITE), check_whole);
}

TEST(secrets_are_masked_but_numbers_are_left_alone)
{
    struct store *store = open_store("x.db", STORE_WRITE);
    store_mask(store, "22");
    store_mask(store, "hunter22");
    read_back(store, check_masked);
}

TEST(results_hold_only_good_measuring_trials_that_were_not_replaced)
{
    struct store *store = open_store("x.db", STORE_WRITE);
    int64_t run = add_run(store, sample_run("web"));
    assert_int_equal(add_trial(store, run, sample_trial(1, 0, 0)), 1);
    assert_int_equal(add_trial(store, run, sample_trial(1, 0, 10)), 2);
    assert_int_equal(add_trial(store, run, sample_trial(1, 1, 20)), 1);
    assert_int_equal(add_trial(store, run, sample_trial(1, 1, 21)), 2);
    add_trial(store, run, sample_trial(2, 0, 0));
    add_trial(store, run, sample_trial(2, 1, INFINITY));
    struct store_trial pilot = sample_trial(1, 0, 99);
    pilot.purpose = STORE_PILOT;
    assert_int_equal(add_trial(store, run, pilot), 1);
    pilot.repeat = 1;
    assert_int_equal(add_trial(store, run, pilot), 1);

    struct store_totals totals;
    assert_ok(store_get_totals(store, run, &totals, &err));
    assert_true(totals.trials == 4 && totals.failed == 2 && totals.rounds == 2);
    assert_string_equal(query("x.db", "SELECT * FROM results ORDER BY trial"),
                        "1|2|1|a=off|rps|10.0\n1|4|1|a=on|rps|21.0\n");
    store_close(store);
}

TEST(a_round_says_what_is_done_until_it_is_voided)
{
    struct store *store = open_store("x.db", STORE_WRITE);
    int64_t run = add_run(store, sample_run("web"));
    add_trial(store, run, sample_trial(1, 1, 20));
    add_trial(store, run, sample_trial(1, 0, 0));
    add_trial(store, run, sample_trial(2, 1, 22));
    struct store_round round;
    assert_ok(store_get_round(store, run, STORE_MEASURE, 1, &arena, &round, &err));
    assert_true(store_round_find(&round, "a=off", 0)->failed);
    assert_false(store_round_find(&round, "a=on", 0)->failed);
    assert_null(store_round_find(&round, "a=on", 1));

    assert_ok(store_void_round(store, run, 1, &err));
    assert_ok(store_get_round(store, run, STORE_MEASURE, 1, &arena, &round, &err));
    assert_null(store_round_find(&round, "a=on", 0));
    assert_int_equal(add_trial(store, run, sample_trial(1, 1, 30)), 2);
    assert_string_equal(query("x.db", "SELECT round, value FROM results ORDER BY trial"), "2|22.0\n1|30.0\n");
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_trial_comes_back_whole_with_valid_text_and_raw_artefacts),
        TEST_IN_FOLDER(secrets_are_masked_but_numbers_are_left_alone),
        TEST_IN_FOLDER(results_hold_only_good_measuring_trials_that_were_not_replaced),
        TEST_IN_FOLDER(a_round_says_what_is_done_until_it_is_voided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
