/* Looking after runs that are stored: labels, setting aside, and deleting. */
#include <inttypes.h>

#include "store/sql.h"

bool store_set_label(struct store *store, int64_t run, const char *label, struct error *err)
{
    if (label && !store_check_label(label, err))
        return false;
    sql_begin(store);
    SQL_RUN(store, "UPDATE runs SET label = ? WHERE id = ?", sql_text(label), sql_integer(run));
    return sql_end(store, err);
}

bool store_remove_note(struct store *store, int64_t run, const char *key, struct error *err)
{
    sql_begin(store);
    SQL_RUN(store, "DELETE FROM notes WHERE run = ? AND key = ?", sql_integer(run), sql_text(key));
    return sql_end(store, err);
}

bool store_set_aside(struct store *store, int64_t run, int64_t trial, const char *reason, struct error *err)
{
    const struct sql_value key[] = {sql_integer(run), sql_integer(trial)};
    bool measures =
        !trial ||
        SQL_NUMBER(store, "SELECT 1 FROM trials WHERE run = ? AND id = ? AND purpose = 'measure' AND NOT replaced",
                   key[0], key[1]);
    bool is_aside = SQL_NUMBER(store, "SELECT 1 FROM set_aside WHERE run = ? AND trial = ?", key[0], key[1]);
    if (!sql_check(store, err))
        return false;
    if (reason && !measures)
        return error_input(err,
                           "run %" PRId64 " has no trial %" PRId64 " that counts; `perfexp export %" PRId64
                           " --table trials` lists those that do",
                           run, trial, run);
    if (!reason && !is_aside)
        return error_input(err, "%s %" PRId64 " is not set aside; `perfexp show %" PRId64 "` says what is",
                           trial ? "trial" : "run", trial ? trial : run, run);
    sql_begin(store);
    if (reason)
        SQL_RUN(store, "REPLACE INTO set_aside VALUES (?, ?, ?)", key[0], key[1], sql_prose(reason));
    else
        SQL_RUN(store, "DELETE FROM set_aside WHERE run = ? AND trial = ?", key[0], key[1]);
    return sql_end(store, err);
}

bool store_get_asides(struct store *store, int64_t run, struct arena *arena, struct store_aside **asides, size_t *count,
                      struct error *err)
{
    *asides = NULL;
    *count = 0;
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT trial, reason FROM set_aside a JOIN trials ON id = trial WHERE a.run = ? "
                                    "AND NOT replaced ORDER BY trial",
                                    sql_integer(run));
    while (sql_next(&rows)) {
        struct store_aside *aside = ARENA_PUSH(arena, *asides, *count);
        aside->trial = sql_get_integer(&rows);
        aside->reason = sql_get_text(&rows, arena);
    }
    return sql_check(store, err);
}

/* The tables are asked for, so that no later format can leave rows behind. */
static void delete_where(struct store *store, const char *column, const char *condition, struct arena *arena)
{
    size_t count;
    const char **tables = sql_texts(SQL_ROWS(store,
                                             "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c"
                                             " WHERE t.type = 'table' AND c.name = ?",
                                             sql_text(column)),
                                    arena, &count);
    for (size_t i = 0; i < count; i++)
        sql_script(store, arena_printf(arena, "DELETE FROM %s WHERE %s %s", tables[i], column, condition));
}

bool store_delete_run(struct store *store, int64_t run, struct error *err)
{
    struct arena arena = {0};
    /* With those checks, each of its cells and metrics would be looked for among the rows of every run. */
    sql_script(store, "PRAGMA foreign_keys = OFF");
    sql_begin(store);
    delete_where(store, "trial", arena_printf(&arena, "IN (SELECT id FROM trials WHERE run = %" PRId64 ")", run),
                 &arena);
    delete_where(store, "run", arena_printf(&arena, "= %" PRId64, run), &arena);
    SQL_RUN(store, "DELETE FROM runs WHERE id = ?", sql_integer(run));
    SQL_RUN(store, "INSERT INTO deleted_runs VALUES (?)", sql_integer(run));
    bool ok = sql_end(store, err);
    sql_script(store, "PRAGMA foreign_keys = ON");
    arena_release(&arena);
    return ok;
}
