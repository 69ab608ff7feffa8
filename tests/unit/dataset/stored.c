#include "tests/support/stored.h"
#include "experiments/dataset/origin.h"

static struct dataset *load(const char *source, const char *metric)
{
    struct origin *origin;
    struct dataset *data = NULL;
    bool ok = origin_open(&(struct origin_request){.source = source, .db = "x.db", .metric = metric}, &arena, &origin,
                          &err) &&
              origin_dataset(origin, NULL, &data, &err);
    origin_close(origin);
    return ok ? data : NULL;
}

static void make_file(void)
{
    struct store *store = open_store("x.db", STORE_WRITE);
    struct store_run run = sample_run("web");
    run.better = "lower";
    run.scale = "linear";
    run.exclusions = &(struct store_exclusion){&(struct factor_term){0, 0, true}, 1};
    run.exclusion_count = 1;
    run.id = add_run(store, run);
    struct store_trial trial = sample_trial(1, 0, 10);
    *ARENA_PUSH(&arena, trial.metrics, trial.metric_count) = (struct store_metric){"GET.rps", 5, false};
    add_trial(store, run.id, trial);
    add_trial(store, run.id, sample_trial(1, 1, 20));
    add_trial(store, run.id, sample_trial(2, 1, 0));
    run.rounds = 6;
    assert_ok(store_update_run(store, &run, &err) && store_finish_run(store, run.id, 6, &err));
    add_trial(store, add_run(store, sample_run("broken")), sample_trial(1, 0, 0));
    store_close(store);
}

TEST(a_run_brings_its_settings_constraints_and_history)
{
    make_file();
    struct dataset *data = load("web", NULL);
    assert_ok(data);
    assert_true(data->stored && data->settings.linear && data->metrics[0].lower_is_better);
    assert_true(data->exclusion_count == 1 && data->exclusions[0].terms[0].level == 1);
    assert_true(data->row_count == 3 && data->metrics[0].values[1] == 20 && isnan(data->metrics[0].values[2]));
    assert_string_equal(data->cells[data->rows[2].cell].cause, "crashed");
    assert_contains(data->notes[0].text, "extended from 4 to 6");
}

TEST(another_metric_has_its_own_direction_and_holes)
{
    make_file();
    struct dataset *data = load("1", "*.rps");
    assert_ok(data);
    assert_true(data->metric_count == 1 && data->pattern && !data->metrics[0].lower_is_better);
    assert_true(data->metrics[0].values[0] == 5 && isnan(data->metrics[0].values[1]));
    assert_null(load("1", "rsp"));
    assert_contains(err.message, "it has rps, GET.rps; did you mean 'rps'?");
}

TEST(a_run_in_which_nothing_worked_is_all_failures)
{
    make_file();
    struct dataset *data = load(NULL, NULL);
    assert_ok(data);
    assert_true(data->row_count == 1 && isnan(data->metrics[0].values[0]));
    assert_contains(data->notes[0].text, "unfinished");
}

TEST(a_source_may_name_its_file)
{
    make_file();
    assert_ok(file_write("web", "\177ELF", 4, &err));
    assert_string_equal(load("web", NULL)->title, "run 1 (web)");
    assert_int_equal(rename("x.db", "a:b"), 0);
    assert_string_equal(load("a:b:web", NULL)->title, "run 1 (web)");
    assert_string_equal(load("a:b", NULL)->title, "run 2 (broken)");
    assert_null(load("gone.db:1", NULL));
    assert_contains(err.message, "no database 'gone.db'");
    assert_null(load("gone.csv", NULL));
    assert_contains(err.message, "cannot read 'gone.csv'");
}

TEST(less_of_a_counter_is_better_whatever_else_the_matrix_declares)
{
    static const char *const matrices[] = {"{}", "{\"load\": {\"metrics\": {\"score\": {\"better\": \"higher\"}}}}"};
    for (size_t i = 0; i < COUNT_OF(matrices); i++) {
        struct store *store = open_store("x.db", STORE_WRITE);
        struct store_run run = sample_run("web");
        run.matrix_resolved = matrices[i];
        struct store_trial trial = sample_trial(1, 0, 10);
        *ARENA_PUSH(&arena, trial.metrics, trial.metric_count) = (struct store_metric){"server_interrupts", 5, true};
        add_trial(store, add_run(store, run), trial);
        store_close(store);

        struct origin_request request = {.db = "x.db", .metric = "server_interrupts", .limits = "server_interrupts=9"};
        struct origin *origin;
        struct dataset *data;
        assert_ok(origin_open(&request, &arena, &origin, &err) && origin_dataset(origin, NULL, &data, &err));
        origin_close(origin);
        assert_true(data->metrics[0].lower_is_better && data->limits[0].max == 9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(a_run_brings_its_settings_constraints_and_history),
        TEST_IN_FOLDER(another_metric_has_its_own_direction_and_holes),
        TEST_IN_FOLDER(a_run_in_which_nothing_worked_is_all_failures),
        TEST_IN_FOLDER(a_source_may_name_its_file),
        TEST_IN_FOLDER(less_of_a_counter_is_better_whatever_else_the_matrix_declares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
