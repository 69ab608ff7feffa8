/* The file itself: who may open it, what opening does to it, and what survives. */
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "store/format.h"
#include "tests/support/stored.h"

/* The names and bytes of all files in the working folder. */
static struct buffer snapshot(void)
{
    struct buffer all = {0};
    glob_t found;
    assert_int_equal(glob("*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        buffer_add_text(&all, found.gl_pathv[i]);
        assert_ok(file_read(found.gl_pathv[i], SIZE_MAX / 2, &all, &err));
    }
    globfree(&found);
    return all;
}

static void assert_unchanged(struct buffer before)
{
    struct buffer after = snapshot();
    assert_int_equal(after.length, before.length);
    assert_true(memcmp(buffer_text(&after), buffer_text(&before), before.length) == 0);
    buffer_release(&before);
    buffer_release(&after);
}

static size_t count_trials(struct store *store)
{
    struct store_totals totals;
    assert_ok(store_get_totals(store, 1, &totals, &err));
    return totals.trials;
}

static struct store *begin_run(const char *path)
{
    struct store *store = open_store(path, STORE_WRITE);
    assert_ok(store_claim(store, "web", 0, &err));
    add_trial(store, add_run(store, sample_run("web")), sample_trial(1, 0, 10));
    return store;
}

static void assert_reads_one_trial_and_changes_nothing(void)
{
    struct buffer before = snapshot();
    struct store *store = open_store("x.db", STORE_READ);
    assert_int_equal(count_trials(store), 1);
    store_close(store);
    assert_unchanged(before);
}

/* A writer in another process. It has a child of its own, which lives until *LIFELINE is closed. */
static pid_t start_writer(int *lifeline)
{
    int ready[2], line[2];
    char byte = 0;
    assert_ok(pipe(ready) == 0 && pipe(line) == 0);
    pid_t writer = fork();
    if (writer == 0) {
        close(line[1]);
        begin_run("x.db");
        if (fork() == 0 && write(ready[1], &byte, 1) != 1)
            _exit(1);
        _exit((int)read(line[0], &byte, 1));
    }
    close(ready[1]);
    assert_int_equal(read(ready[0], &byte, 1), 1);
    close(ready[0]);
    close(line[0]);
    *lifeline = line[1];
    return writer;
}

static void kill_writer(pid_t writer)
{
    kill(writer, SIGKILL);
    waitpid(writer, NULL, 0);
}

TEST(reading_changes_nothing_after_a_clean_end)
{
    struct store *store;
    assert_false(store_open("x.db", STORE_READ, &store, &err));
    assert_int_equal(access("x.db", F_OK), -1);
    store_close(begin_run("x.db"));
    assert_int_equal(access("x.db-wal", F_OK), -1);
    assert_reads_one_trial_and_changes_nothing();
    assert_string_equal(query("x.db", "PRAGMA journal_mode; PRAGMA user_version"), "wal\n2\n");
}

TEST(reading_changes_nothing_beside_a_live_or_killed_writer)
{
    int lifeline;
    pid_t writer = start_writer(&lifeline);
    assert_reads_one_trial_and_changes_nothing();
    kill_writer(writer);
    assert_reads_one_trial_and_changes_nothing();
    assert_int_equal(unlink("x.db-shm"), 0);
    assert_reads_one_trial_and_changes_nothing();
    close(lifeline);
}

TEST(a_claim_holds_while_its_writer_lives_and_no_longer)
{
    int lifeline;
    pid_t writer = start_writer(&lifeline);
    struct store *store = open_store("x.db", STORE_WRITE);
    assert_true(store_is_claimed(store, &(struct store_run){.identity = "web", .id = 1}));
    assert_false(store_claim(store, "web", 0, &err));
    assert_contains(err.message, "already running");
    assert_ok(store_claim(store, "web", 2, &err) && store_claim(store, "redis", 0, &err));
    kill_writer(writer);
    assert_ok(store_claim(store, "web", 0, &err));
    store_close(store);
    close(lifeline);
}

TEST(a_reader_keeps_its_view_while_a_later_writer_fills_the_file)
{
    store_close(begin_run("x.db"));
    struct store *reader = open_store("x.db", STORE_READ), *writer = open_store("x.db", STORE_WRITE);
    struct store_trial trial = sample_trial(2, 0, 10);
    size_t past_a_checkpoint = 6 << 20;
    *ARENA_PUSH(&arena, trial.artefacts, trial.artefact_count) =
        (struct store_artefact){"load.log", arena_alloc(&arena, past_a_checkpoint, 1), past_a_checkpoint};
    add_trial(writer, 1, trial);
    store_close(writer);
    assert_int_equal(count_trials(reader), 1);
    store_close(reader);
    reader = open_store("x.db", STORE_READ);
    assert_int_equal(count_trials(reader), 2);
    store_close(reader);
}

TEST(foreign_and_newer_files_are_refused_untouched)
{
    store_close(begin_run("newer.db"));
    query("newer.db", "PRAGMA user_version = 999");
    query("foreign.db", "CREATE TABLE runs (x)");
    assert_ok(file_write("text.db", "name: a matrix, by mistake\n", 27, &err));
    static const char *const cases[][2] = {{"newer.db", "newer perfexp"},
                                           {"foreign.db", "another program's"},
                                           {"text.db", "not a database"},
                                           {".", "not a file"}};
    struct buffer before = snapshot();
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        struct store *store;
        assert_false(store_open(cases[i / 2][0], i % 2 ? STORE_READ : STORE_WRITE, &store, &err));
        assert_contains(err.message, cases[i / 2][1]);
        assert_int_equal(err.kind, ERROR_INPUT);
    }
    assert_unchanged(before);
}

TEST(a_path_is_only_a_path)
{
    static const char *const paths[] = {":memory:", "file:a?mode=memory", "50% #1.db"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        store_close(begin_run(paths[i]));
        assert_true(store_is_database(paths[i]));
    }
}

TEST(a_migration_is_whole_or_nothing_and_a_reader_migrates_a_copy)
{
    const struct embedded_file files[] = {{"good", "DELETE FROM trials", 0}, {"bad", "DELETE FROM nowhere", 0}, {0}};
    const char *const steps[] = {"first", "second", "good", "bad"};
    struct store *store;
    store_close(begin_run("x.db"));

    assert_false(store_open_with("x.db", STORE_WRITE, &(struct store_formats){files, steps, 4}, &store, &err));
    assert_string_equal(query("x.db", "PRAGMA user_version; SELECT count(*) FROM trials"), "2\n1\n");

    struct buffer before = snapshot();
    assert_ok(store_open_with("x.db", STORE_READ, &(struct store_formats){files, steps, 3}, &store, &err));
    assert_int_equal(count_trials(store), 0);
    store_close(store);
    assert_unchanged(before);

    assert_ok(store_open_with("x.db", STORE_WRITE, &(struct store_formats){files, steps, 3}, &store, &err));
    store_close(store);
    assert_string_equal(query("x.db", "PRAGMA user_version; SELECT count(*) FROM trials"), "3\n0\n");
}

TEST(a_write_that_finds_no_room_stores_nothing_and_can_be_repeated)
{
    struct store *store = begin_run("x.db");
    struct store_trial trial = sample_trial(1, 0, 20);
    *ARENA_PUSH(&arena, trial.artefacts, trial.artefact_count) =
        (struct store_artefact){"load.log", arena_alloc(&arena, 1 << 20, 1), 1 << 20};
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, usual.rlim_max});
    bool stored = store_add_trial(store, 1, &trial, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(stored);
    assert_contains(err.message, "cannot write to 'x.db'");
    assert_contains(err.message, "space");
    assert_string_equal(query("x.db", "SELECT value FROM results; PRAGMA integrity_check"), "10.0\nok\n");
    assert_int_equal(add_trial(store, 1, trial), 2);
    store_close(store);
}

TEST(a_new_file_has_its_application_id_before_it_is_closed)
{
    struct store *store = begin_run("x.db");
    struct buffer bytes = {0};
    assert_ok(file_read("x.db", SIZE_MAX / 2, &bytes, &err));
    assert_memory_equal(bytes.data + 68, "Pexp", 4);
    buffer_release(&bytes);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(reading_changes_nothing_after_a_clean_end),
        TEST_IN_FOLDER(reading_changes_nothing_beside_a_live_or_killed_writer),
        TEST_IN_FOLDER(a_claim_holds_while_its_writer_lives_and_no_longer),
        TEST_IN_FOLDER(a_reader_keeps_its_view_while_a_later_writer_fills_the_file),
        TEST_IN_FOLDER(foreign_and_newer_files_are_refused_untouched),
        TEST_IN_FOLDER(a_path_is_only_a_path),
        TEST_IN_FOLDER(a_new_file_has_its_application_id_before_it_is_closed),
        TEST_IN_FOLDER(a_migration_is_whole_or_nothing_and_a_reader_migrates_a_copy),
        TEST_IN_FOLDER(a_write_that_finds_no_room_stores_nothing_and_can_be_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
