/* What a run keeps about its setting: facts, builds, notes and state. */
#include "store/sql.h"

bool store_add_facts(struct store *store, int64_t run, const struct store_fact *facts, size_t count, struct error *err)
{
    sql_begin(store);
    for (const struct store_fact *fact = facts; fact < facts + count; fact++)
        SQL_RUN(store,
                "INSERT INTO facts VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (run, testbed, host, name) DO UPDATE SET value = excluded.value",
                sql_integer(run), sql_text(sql_or_empty(fact->testbed)), sql_text(sql_or_empty(fact->host)),
                sql_text(fact->name), sql_prose(sql_or_empty(fact->value)));
    return sql_end(store, err);
}

bool store_get_facts(struct store *store, int64_t run, struct arena *arena, struct store_fact **facts, size_t *count,
                     struct error *err)
{
    *facts = NULL;
    *count = 0;
    struct sql_rows rows =
        SQL_ROWS(store, "SELECT testbed, host, name, value FROM facts WHERE run = ? ORDER BY rowid", sql_integer(run));
    while (sql_next(&rows)) {
        struct store_fact *fact = ARENA_PUSH(arena, *facts, *count);
        fact->testbed = sql_get_text(&rows, arena);
        fact->host = sql_get_text(&rows, arena);
        fact->name = sql_get_text(&rows, arena);
        fact->value = sql_get_text(&rows, arena);
    }
    return sql_check(store, err);
}

bool store_add_build(struct store *store, int64_t run, const struct store_build *build, struct error *err)
{
    sql_begin(store);
    SQL_RUN(store,
            "INSERT INTO builds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, testbed, host, key)"
            " DO UPDATE SET compiler = excluded.compiler, flags = excluded.flags, hash = excluded.hash,"
            " cause = excluded.cause, log = coalesce(excluded.log, log)",
            sql_integer(run), sql_text(sql_or_empty(build->testbed)), sql_text(sql_or_empty(build->host)),
            sql_text(sql_or_empty(build->key)), sql_text(sql_or_empty(build->role)), sql_text(build->cell),
            sql_prose(build->compiler), sql_prose(build->flags), sql_text(build->hash), sql_prose(build->cause),
            sql_prose(build->log));
    return sql_end(store, err);
}

bool store_get_builds(struct store *store, int64_t run, struct arena *arena, struct store_build **builds, size_t *count,
                      struct error *err)
{
    *builds = NULL;
    *count = 0;
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT testbed, host, key, role, cell, compiler, flags, hash, cause, log"
                                    " FROM builds WHERE run = ? ORDER BY rowid",
                                    sql_integer(run));
    while (sql_next(&rows)) {
        struct store_build *build = ARENA_PUSH(arena, *builds, *count);
        const char **columns[] = {&build->testbed,  &build->host,  &build->key,  &build->role,  &build->cell,
                                  &build->compiler, &build->flags, &build->hash, &build->cause, &build->log};
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            *columns[i] = sql_get_text(&rows, arena);
    }
    return sql_check(store, err);
}

bool store_add_note(struct store *store, int64_t run, const char *key, const char *text, struct error *err)
{
    sql_begin(store);
    SQL_RUN(store, "INSERT INTO notes VALUES (?, ?, ?) ON CONFLICT (run, key) DO UPDATE SET text = excluded.text",
            sql_integer(run), sql_prose(key ? key : text), sql_prose(text));
    return sql_end(store, err);
}

bool store_get_notes(struct store *store, int64_t run, struct arena *arena, struct store_note **notes, size_t *count,
                     struct error *err)
{
    *notes = NULL;
    *count = 0;
    struct sql_rows rows = SQL_ROWS(
        store, "SELECT key, text FROM notes WHERE run = ? GROUP BY text ORDER BY min(rowid)", sql_integer(run));
    while (sql_next(&rows)) {
        struct store_note *note = ARENA_PUSH(arena, *notes, *count);
        note->key = sql_get_text(&rows, arena);
        note->text = sql_get_text(&rows, arena);
    }
    return sql_check(store, err);
}

bool store_set_state(struct store *store, int64_t run, const char *key, const char *value, struct error *err)
{
    sql_begin(store);
    SQL_RUN(store, "REPLACE INTO state VALUES (?, ?, ?)", sql_integer(run), sql_text(key), sql_text(value));
    return sql_end(store, err);
}

bool store_get_state(struct store *store, int64_t run, const char *key, struct arena *arena, const char **value,
                     struct error *err)
{
    size_t count;
    const char **values =
        sql_texts(SQL_ROWS(store, "SELECT value FROM state WHERE run = ? AND key = ?", sql_integer(run), sql_text(key)),
                  arena, &count);
    *value = count ? values[0] : NULL;
    return sql_check(store, err);
}

bool store_get_sources(struct store *store, int64_t run, struct arena *arena, struct store_source **sources,
                       size_t *count, struct error *err)
{
    *sources = NULL;
    *count = 0;
    struct sql_rows rows =
        SQL_ROWS(store, "SELECT key, value FROM state WHERE run = ? AND instr(key, ?) = 1 ORDER BY rowid",
                 sql_integer(run), sql_text(STORE_SOURCE_PREFIX));
    while (sql_next(&rows)) {
        const char *key = sql_get_text(&rows, arena);
        *ARENA_PUSH(arena, *sources, *count) = store_source_of(arena, key, sql_get_text(&rows, arena));
    }
    return sql_check(store, err);
}
