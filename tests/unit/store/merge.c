#include "store/merge.h"

#include "tests/support/stored.h"

static void add_round(const char *path, size_t round, double rps)
{
    struct store *store = open_store(path, STORE_WRITE);
    for (size_t cell = 0; cell < 2; cell++) {
        struct store_trial trial = sample_trial(round, cell, rps + (double)cell);
        *ARENA_PUSH(&arena, trial.evidence, trial.evidence_count) = (struct store_evidence){.setting = "s"};
        add_trial(store, 1, trial);
    }
    store_close(store);
}

/* It has the first of its rounds, which are SHARD and SHARD + 2. */
static void begin_shard(const char *path, const char *matrix, size_t shard, size_t shards)
{
    struct store *store = open_store(path, STORE_WRITE);
    struct store_run run = sample_run(matrix);
    run.shard = shard;
    run.shards = shards;
    run.command = "perfexp run --shard 1/2 m.yaml";
    run.id = add_run(store, run);
    assert_ok(store_add_facts(store, run.id, &(struct store_fact){NULL, "server", "kernel", path}, 1, &err));
    assert_ok(store_add_note(store, run.id, NULL, "One host.", &err));
    store_close(store);
    add_round(path, shard, 10 * (double)shard);
}

static struct merge_result result;

#define MERGE(...)                                                                                                   \
    store_merge("all.db", (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), &arena, &result, \
                &err)

TEST(shards_join_one_run_as_they_come_and_go_on)
{
    begin_shard("a.db", "web", 1, 2);
    begin_shard("b.db", "web", 2, 2);
    add_round("a.db", 3, 30);
    assert_ok(MERGE("a.db"));
    assert_true(!result.finished && result.copied == 4 && result.missing_shards.items[0] == 2);
    assert_true(result.missing_rounds.count == 2 && result.missing_rounds.items[1] == 4);

    assert_ok(MERGE("b.db"));
    assert_true(result.run == 1 && result.copied == 2 && result.missing_rounds.count == 1);
    add_round("b.db", 4, 99);
    add_round("b.db", 4, 40);
    assert_ok(MERGE("a.db", "b.db"));
    assert_true(result.run == 1 && result.finished && result.totals.trials == 8);
    assert_string_equal(query("all.db", "SELECT round, value FROM results WHERE cell = 'a=on' ORDER BY round"),
                        "1|11.0\n2|21.0\n3|31.0\n4|41.0\n");
    assert_string_equal(query("all.db",
                              "SELECT testbed, value FROM facts; SELECT count(*) FROM evidence;"
                              "SELECT count(*) FROM notes; SELECT command FROM runs; PRAGMA foreign_key_check"),
                        "shard 1|a.db\nshard 2|b.db\n10\n1\nperfexp run m.yaml\n");
}

TEST(repeating_a_merge_changes_nothing_and_an_older_copy_takes_nothing_away)
{
    begin_shard("a.db", "web", 1, 2);
    query("a.db", "VACUUM INTO 'old.db'");
    add_round("a.db", 3, 30);
    assert_ok(MERGE("a.db", "a.db"));
    const char *before = query("all.db", "SELECT * FROM runs; SELECT * FROM results");
    assert_ok(MERGE("a.db", "all.db", "old.db"));
    assert_true(result.copied == 0 && result.totals.trials == 4);
    assert_string_equal(query("all.db", "SELECT * FROM runs; SELECT * FROM results"), before);
}

TEST(a_half_done_round_is_named_and_a_shard_can_be_the_output)
{
    begin_shard("all.db", "web", 1, 2);
    begin_shard("b.db", "web", 2, 2);
    struct store *store = open_store("b.db", STORE_WRITE);
    add_trial(store, 1, sample_trial(4, 0, 40));
    store_close(store);
    assert_ok(MERGE("all.db", "b.db"));
    assert_true(result.run == 2 && result.totals.trials == 5);
    assert_true(result.partial_rounds.count == 1 && result.partial_rounds.items[0] == 4);
}

TEST(shards_that_do_not_belong_together_leave_no_output)
{
    begin_shard("a.db", "web", 1, 2);
    begin_shard("other.db", "redis", 2, 2);
    begin_shard("third.db", "web", 2, 3);
    begin_shard("again.db", "web", 1, 2);
    store_close(open_store("plain.db", STORE_WRITE));
    static const char *const cases[][2] = {{"other.db", "another matrix"},
                                           {"third.db", "overlap"},
                                           {"again.db", "two different runs"},
                                           {"plain.db", "holds no shard"},
                                           {"gone.db", "no database"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(MERGE("a.db", cases[i][0]));
        assert_contains(err.message, cases[i][1]);
        assert_int_equal(err.kind, ERROR_INPUT);
        assert_int_equal(access("all.db", F_OK), -1);
    }
}

TEST(shards_of_a_later_run_never_mix_with_the_earlier_one)
{
    begin_shard("a.db", "web", 1, 2);
    begin_shard("b.db", "web", 2, 2);
    begin_shard("again.db", "web", 1, 2);
    assert_ok(MERGE("a.db", "b.db"));
    assert_false(MERGE("again.db", "b.db"));
    assert_contains(err.message, "another run of shard 1/2");
    assert_ok(MERGE("again.db"));
    assert_true(result.run == 2 && result.totals.trials == 2);
}

TEST(a_merged_run_that_was_resumed_takes_no_more_shards)
{
    begin_shard("a.db", "web", 1, 2);
    begin_shard("b.db", "web", 2, 2);
    assert_ok(MERGE("a.db"));
    add_round("all.db", 2, 77);
    assert_false(MERGE("a.db", "b.db"));
    assert_contains(err.message, "trials of its own");
    assert_string_equal(query("all.db", "SELECT count(*) FROM results"), "4\n");
}

static void set_aside(const char *path, int64_t trial, const char *reason)
{
    struct store *store = open_store(path, STORE_WRITE);
    assert_ok(store_set_aside(store, 1, trial, reason, &err));
    store_close(store);
}

TEST(a_trial_stays_aside_through_every_merge)
{
    begin_shard("a.db", "web", 1, 2);
    begin_shard("b.db", "web", 2, 2);
    set_aside("b.db", 2, "in the shard");
    assert_ok(MERGE("a.db", "b.db"));
    set_aside("all.db", 1, "in the whole");
    add_round("a.db", 3, 30);
    assert_ok(MERGE("a.db", "b.db"));
    assert_string_equal(
        query("all.db", "SELECT value, reason FROM results JOIN set_aside USING (trial) ORDER BY value"),
        "10.0|in the whole\n21.0|in the shard\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(shards_join_one_run_as_they_come_and_go_on),
        TEST_IN_FOLDER(repeating_a_merge_changes_nothing_and_an_older_copy_takes_nothing_away),
        TEST_IN_FOLDER(a_half_done_round_is_named_and_a_shard_can_be_the_output),
        TEST_IN_FOLDER(shards_that_do_not_belong_together_leave_no_output),
        TEST_IN_FOLDER(shards_of_a_later_run_never_mix_with_the_earlier_one),
        TEST_IN_FOLDER(a_merged_run_that_was_resumed_takes_no_more_shards),
        TEST_IN_FOLDER(a_trial_stays_aside_through_every_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
