#include "tests/support/stored.h"

TEST(a_run_keeps_its_description_and_can_be_extended)
{
    struct store *store = open_store("x.db", STORE_WRITE);
    struct store_run run = sample_run("web"), back;
    run.label = "before";
    run.seed = UINT64_MAX;
    run.sets = (const char *[]){"load.duration=1s"};
    run.set_count = 1;
    run.exclusions = &(struct store_exclusion){(struct factor_term[]){{0, 0, true}, {0, 1, false}}, 2};
    run.exclusion_count = 1;
    run.id = add_run(store, run);
    assert_ok(store_finish_run(store, run.id, 4, &err));
    assert_ok(store_get_run(store, run.id, &arena, &back, &err));
    assert_true(back.finished && back.seed == UINT64_MAX && back.planned_cells == 2);
    assert_true(back.exclusion_count == 1 && back.exclusions[0].count == 2 && back.exclusions[0].terms[0].negated);
    assert_string_equal(back.factors[0].levels[1], "on");

    run.rounds = 9;
    run.label = NULL;
    run.factors[0].cost = 3;
    assert_ok(store_update_run(store, &run, &err));
    assert_ok(store_get_run(store, run.id, &arena, &back, &err));
    assert_true(!back.finished && back.rounds == 9 && back.first_rounds == 4 && back.factors[0].cost == 3);
    assert_string_equal(back.label, "before");
    assert_int_equal(back.set_count, 1);
    store_close(store);
}

TEST(runs_are_found_by_number_label_and_name)
{
    struct store *store = open_store("x.db", STORE_WRITE);
    struct store_run labelled = sample_run("web");
    labelled.label = "main";
    assert_ok(store_finish_run(store, add_run(store, labelled), 4, &err));
    assert_ok(store_finish_run(store, add_run(store, sample_run("web")), 4, &err));
    add_run(store, sample_run("web"));
    add_run(store, sample_run("redis"));

    static const struct {
        const char *name;
        int64_t run;
        const char *complaint;
    } cases[] = {
        {NULL, 4, NULL},
        {"3", 3, NULL},
        {"main", 1, NULL},
        {"web", 2, NULL},
        {"web~1", 1, NULL},
        {"web~2", 0, "2 finished runs"},
        {"redis", 0, "name it as 4"},
        {"wbe", 0, "did you mean 'web'"},
        {"0", 0, "no run '0'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t run;
        assert_int_equal(store_find_run(store, cases[i].name, &run, &err), !cases[i].complaint);
        assert_int_equal(run, cases[i].run);
        if (cases[i].complaint)
            assert_contains(err.message, cases[i].complaint);
    }
    int64_t latest;
    assert_ok(store_latest_run(store, "web", 0, 0, &latest, &err));
    assert_int_equal(latest, 3);
    assert_ok(store_latest_run(store, "web", 1, 2, &latest, &err));
    assert_int_equal(latest, 0);
    assert_false(store_check_label("12", &err) || store_check_label("a~1", &err) || store_check_label("", &err));
    store_close(store);
}

TEST(facts_builds_notes_and_state_are_replaced_by_key)
{
    struct store *store = open_store("x.db", STORE_WRITE);
    int64_t run = add_run(store, sample_run("web"));
    const struct store_fact facts[] = {
        {NULL, "server", "kernel", "5"}, {NULL, NULL, "rtt", "1"}, {"", "server", "kernel", "6"}};
    assert_ok(store_add_facts(store, run, facts, 3, &err));
    assert_ok(store_add_build(store, run, &(struct store_build){.key = "k", .log = "cc -O2"}, &err));
    assert_ok(store_add_build(store, run, &(struct store_build){.key = "k", .hash = "abc"}, &err));
    assert_ok(store_add_note(store, run, "slow", "1 was slow.", &err) &&
              store_add_note(store, run, "slow", "2 were.", &err));
    assert_ok(store_set_state(store, run, "ref", "a", &err) && store_set_state(store, run, "ref", "b", &err));

    struct store_fact *kept;
    struct store_build *builds;
    struct store_note *notes;
    const char *value;
    size_t count;
    assert_ok(store_get_facts(store, run, &arena, &kept, &count, &err));
    assert_true(count == 2 && !strcmp(kept[0].value, "6"));
    assert_ok(store_get_builds(store, run, &arena, &builds, &count, &err));
    assert_true(count == 1 && !strcmp(builds[0].log, "cc -O2") && !strcmp(builds[0].hash, "abc"));
    assert_ok(store_get_notes(store, run, &arena, &notes, &count, &err));
    assert_true(count == 1 && !strcmp(notes[0].text, "2 were."));
    assert_ok(store_get_state(store, run, "ref", &arena, &value, &err));
    assert_string_equal(value, "b");
    assert_ok(store_get_state(store, run, "other", &arena, &value, &err));
    assert_null(value);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_run_keeps_its_description_and_can_be_extended),
        TEST_IN_FOLDER(runs_are_found_by_number_label_and_name),
        TEST_IN_FOLDER(facts_builds_notes_and_state_are_replaced_by_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
