/* Finding runs by number, label, name and identity. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "store/sql.h"

bool store_latest_run(struct store *store, const char *identity, size_t shard, size_t shards, int64_t *run,
                      struct error *err)
{
    *run = SQL_NUMBER(store, "SELECT max(id) FROM current_runs WHERE identity = ? AND shard = ? AND shards = ?",
                      sql_text(identity), sql_integer(shard), sql_integer(shards));
    return sql_check(store, err);
}

static bool list_ids(struct sql_rows rows, struct arena *arena, int64_t **runs, size_t *count, struct error *err)
{
    *runs = NULL;
    *count = 0;
    while (sql_next(&rows))
        *ARENA_PUSH(arena, *runs, *count) = sql_get_integer(&rows);
    return sql_check(rows.store, err);
}

bool store_list_runs(struct store *store, struct arena *arena, int64_t **runs, size_t *count, struct error *err)
{
    return list_ids(SQL_ROWS(store, "SELECT id FROM runs ORDER BY id", SQL_NOTHING), arena, runs, count, err);
}

bool store_list_named(struct store *store, const char *name, struct arena *arena, int64_t **runs, size_t *count,
                      struct error *err)
{
    return list_ids(
        SQL_ROWS(store, "SELECT id FROM current_runs WHERE name = ? AND shards < 2 ORDER BY id", sql_text(name)), arena,
        runs, count, err);
}

static bool is_label(struct store *store, const char *name)
{
    return SQL_NUMBER(store, "SELECT 1 FROM runs WHERE label = ?", sql_text(name));
}

static int64_t find_named(struct store *store, const char *name, int64_t back)
{
    if (is_label(store, name))
        return SQL_NUMBER(store, "SELECT id FROM runs WHERE label = ? ORDER BY id DESC LIMIT 1 OFFSET ?",
                          sql_text(name), sql_integer(back));
    return SQL_NUMBER(store,
                      "SELECT id FROM current_runs WHERE name = ? AND ended NOTNULL ORDER BY id DESC LIMIT 1 OFFSET ?",
                      sql_text(name), sql_integer(back));
}

/* "web~2" gives "web" and 2. */
static const char *split_steps_back(struct arena *arena, const char *typed, int64_t *back)
{
    const char *tilde = strrchr(typed, '~');
    if (tilde && units_parse_integer(tilde + 1, back) && *back >= 0)
        return arena_copy(arena, typed, (size_t)(tilde - typed));
    *back = 0;
    return typed;
}

static bool explain_missing(struct store *store, const char *typed, const char *name, struct arena *arena,
                            struct error *err)
{
    int64_t latest = SQL_NUMBER(store, "SELECT max(id) FROM current_runs WHERE name = ?", sql_text(name));
    int64_t finished = SQL_NUMBER(store, "SELECT count(ended) FROM current_runs WHERE name = ?", sql_text(name));
    size_t count;
    const char **names = sql_texts(
        SQL_ROWS(store, "SELECT name FROM runs UNION SELECT label FROM runs WHERE label NOTNULL", SQL_NOTHING), arena,
        &count);
    if (!sql_check(store, err))
        return false;
    if (latest && !finished)
        return error_input(err, "no run of '%s' in '%s' has finished; to use the unfinished one, name it as %" PRId64,
                           name, store->path, latest);
    if (latest)
        return error_input(err, "'%s' has no run '%s': it holds %" PRId64 " finished run%s of '%s'", store->path, typed,
                           finished, text_plural((size_t)finished), name);
    struct spelling spelling = {.typed = name};
    for (size_t i = 0; i < count; i++)
        if (!text_equal(names[i], name))
            spelling_offer(&spelling, names[i]);
    return error_input(err, "'%s' has no run '%s'%s", store->path, typed,
                       spelling.best ? spelling_hint(&spelling, arena) : "; `perfexp runs` lists them");
}

bool store_find_run(struct store *store, const char *name, int64_t *run, struct error *err)
{
    if (!name) {
        *run = SQL_NUMBER(store, "SELECT max(id) FROM current_runs", SQL_NOTHING);
        return sql_check(store, err) &&
               (*run || error_input(err, "'%s' holds no run yet; `perfexp run` makes one", store->path));
    }
    struct arena arena = {0};
    int64_t number, back;
    const char *stem = split_steps_back(&arena, name, &back);
    if (units_parse_integer(name, &number))
        *run = SQL_NUMBER(store, "SELECT id FROM runs WHERE id = ?", sql_integer(number));
    else
        *run = find_named(store, stem, back);
    bool found = sql_check(store, err) && (*run || explain_missing(store, name, stem, &arena, err));
    arena_release(&arena);
    return found;
}
