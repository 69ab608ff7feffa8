/* For unit tests that need a database: an empty working folder, and a small run. */
#ifndef TESTS_SUPPORT_STORED_H
#define TESTS_SUPPORT_STORED_H

#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "store/store.h"
#include "tests/support/unit.h"

static struct arena arena;
static struct error err;

#define assert_ok(call) ((call) ? (void)0 : (void)(print_error("%s\n", err.message), fail(), abort()))

static inline int enter_folder(void **state)
{
    const char *parent = getenv("TMPDIR");
    char *folder = arena_printf(&arena, "%s/perfexp-test-XXXXXX", parent ? parent : "/tmp");
    *state = mkdtemp(folder);
    return *state ? chdir(folder) : -1;
}

static inline int leave_folder(void **state)
{
    int status = chdir("/");
    file_remove_tree(*state);
    arena_release(&arena);
    return status;
}

#define TEST_IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

static inline struct store *open_store(const char *path, enum store_mode mode)
{
    struct store *store;
    assert_ok(store_open(path, mode, &store, &err));
    return store;
}

static inline struct store_cell sample_cell(void *unused, size_t index)
{
    (void)unused;
    static const uint16_t levels[] = {0, 1};
    return (struct store_cell){index ? "a=on" : "a=off", &levels[index], 1};
}

/* One switch, `a`, and four rounds. */
static inline struct store_run sample_run(const char *name)
{
    static const char *levels[] = {"off", "on"};
    struct factor *factor = ARENA_NEW(&arena, struct factor, 1);
    *factor = (struct factor){.name = "a", .cost = 1, .levels = levels, .level_count = 2, .target = 1};
    return (struct store_run){.identity = name,
                              .name = name,
                              .factors = factor,
                              .factor_count = 1,
                              .rounds = 4,
                              .command = "perfexp run",
                              .metric = "rps",
                              .scale = "log",
                              .margin = 0.05,
                              .alpha = 0.05};
}

static inline int64_t add_run(struct store *store, struct store_run run)
{
    assert_ok(store_add_run(store, &run, &(struct store_plan){2, sample_cell, NULL}, &err));
    return run.id;
}

/* It failed if RPS is 0. */
static inline struct store_trial sample_trial(size_t round, size_t cell, double rps)
{
    struct store_trial trial = {.round = round, .cell = sample_cell(NULL, cell), .cause = rps > 0 ? NULL : "crashed"};
    *ARENA_PUSH(&arena, trial.metrics, trial.metric_count) = (struct store_metric){"rps", rps, false};
    return trial;
}

static inline size_t add_trial(struct store *store, int64_t run, struct store_trial trial)
{
    assert_ok(store_add_trial(store, run, &trial, &err));
    return trial.attempt;
}

static inline int add_query_row(void *context, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        buffer_printf(context, "%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

/* What another program sees: a line for each row, with | between the columns. */
static inline const char *query(const char *path, const char *sql)
{
    sqlite3 *db;
    struct buffer rows = {0};
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    if (sqlite3_exec(db, sql, add_query_row, &rows, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return buffer_finish(&rows, &arena);
}

#endif
