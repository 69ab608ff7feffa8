#include "store/sql.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

#include "base/fault.h"
#include "base/mask.h"
#include "base/utf8.h"

struct sql_statement {
    const char *sql;
    sqlite3_stmt *prepared;
    bool in_use;
};

/* What people can do about a failure. */
static const struct advice {
    int code;
    enum error_kind kind;
    const char *cure;
} advice[] = {
    {SQLITE_FULL, ERROR_FAILED, "what was stored before is intact: free some space and give the same command again"},
    {SQLITE_IOERR, ERROR_FAILED,
     "what was stored before is intact: check the disk's free space and quota, and give the same command again"},
    {SQLITE_BUSY, ERROR_FAILED, "another program holds a transaction open: end it and give the same command again"},
    {SQLITE_READONLY, ERROR_FAILED, "the file and its folder must both be writable, or name another with --db"},
    {SQLITE_CANTOPEN, ERROR_FAILED, "check the rights to the file and its folder, or name another with --db"},
    {SQLITE_CORRUPT, ERROR_INPUT, "restore it from a copy, or salvage it with the .recover command of sqlite3"},
    {SQLITE_NOTADB, ERROR_INPUT, "name another with --db"},
};

void sql_note(struct store *store, int code)
{
    if (code == SQLITE_OK || store->failed)
        return;
    if (code == SQLITE_NOMEM)
        memory_exhausted();
    int system_error = code == SQLITE_IOERR && store->db ? sqlite3_system_errno(store->db) : 0;
    if (system_error == ENOSPC)
        code = SQLITE_FULL;
    bool known = store->db && sqlite3_errcode(store->db) == code;
    const char *cause = known ? sqlite3_errmsg(store->db) : sqlite3_errstr(code);
    if (code == SQLITE_FULL)
        cause = "the disk is full";
    else if (system_error)
        cause = strerror(system_error);

    store->failed = true;
    error_fill(&store->failure, ERROR_FAILED, "cannot %s '%s': %s", store->mode == STORE_WRITE ? "write to" : "read",
               store->path, cause);
    for (size_t i = 0; i < COUNT_OF(advice); i++) {
        if (advice[i].code == code) {
            store->failure.kind = advice[i].kind;
            error_suffix(&store->failure, "%s", advice[i].cure);
        }
    }
}

bool sql_check(struct store *store, struct error *err)
{
    if (!store->failed)
        return true;
    *err = store->failure;
    store->failed = false;
    return false;
}

static bool may_go_on(struct store *store)
{
    if (!store->failed && fault_due("store"))
        sql_note(store, SQLITE_IOERR);
    return !store->failed;
}

static struct sql_statement *prepare(struct store *store, const char *sql)
{
    for (size_t i = 0; i < store->statement_count; i++)
        if (store->statements[i]->sql == sql && !store->statements[i]->in_use)
            return store->statements[i];
    struct sql_statement *statement = ARENA_NEW(&store->arena, struct sql_statement, 1);
    statement->sql = sql;
    sql_note(store, sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement->prepared, NULL));
    if (store->failed)
        return NULL;
    return *ARENA_PUSH(&store->arena, store->statements, store->statement_count) = statement;
}

static int bind_bytes(const struct store *store, sqlite3_stmt *prepared, int index, const struct sql_value *value)
{
    size_t length = value->type == SQL_TEXT ? strlen(value->bytes) : value->length;
    const char *bytes = sql_or_empty(value->bytes);
    struct buffer masked = {0}, repaired = {0};
    if (value->masked && (store->secret_count || mask_finds_key(bytes, length))) {
        mask_add(&masked, bytes, length, store->secrets, store->secret_count);
        bytes = buffer_text(&masked);
        length = masked.length;
    }
    if (value->type == SQL_TEXT && utf8_valid_length(bytes, length) < length) {
        utf8_add_repaired(&repaired, bytes, length);
        bytes = buffer_text(&repaired);
        length = repaired.length;
    }
    sqlite3_destructor_type copy = SQLITE_TRANSIENT;
    int code = value->type == SQL_TEXT ? sqlite3_bind_text64(prepared, index, bytes, length, copy, SQLITE_UTF8)
                                       : sqlite3_bind_blob64(prepared, index, bytes, length, copy);
    buffer_release(&masked);
    buffer_release(&repaired);
    return code;
}

static int bind_value(const struct store *store, sqlite3_stmt *prepared, int index, const struct sql_value *value)
{
    if (value->type == SQL_INTEGER)
        return sqlite3_bind_int64(prepared, index, value->integer);
    if (value->type == SQL_REAL)
        return sqlite3_bind_double(prepared, index, value->real);
    if (value->type == SQL_TEXT && !value->bytes)
        return sqlite3_bind_null(prepared, index);
    return bind_bytes(store, prepared, index, value);
}

struct sql_rows sql_start(struct store *store, const char *sql, const struct sql_value *values)
{
    struct sql_rows rows = {.store = store, .statement = may_go_on(store) ? prepare(store, sql) : NULL};
    if (!rows.statement)
        return rows;
    rows.statement->in_use = true;
    int count = 0;
    for (; values[count].type != SQL_END; count++)
        sql_note(store, bind_value(store, rows.statement->prepared, count + 1, &values[count]));
    assert(count == sqlite3_bind_parameter_count(rows.statement->prepared));
    return rows;
}

bool sql_next(struct sql_rows *rows)
{
    if (rows->statement && !rows->store->failed) {
        int code = sqlite3_step(rows->statement->prepared);
        rows->column = 0;
        if (code == SQLITE_ROW)
            return true;
        sql_note(rows->store, code == SQLITE_DONE ? SQLITE_OK : code);
    }
    sql_stop(rows);
    return false;
}

void sql_stop(struct sql_rows *rows)
{
    if (!rows->statement)
        return;
    sqlite3_reset(rows->statement->prepared);
    rows->statement->in_use = false;
    rows->statement = NULL;
}

int64_t sql_first(struct sql_rows rows)
{
    int64_t value = sql_next(&rows) ? sql_get_integer(&rows) : 0;
    sql_stop(&rows);
    return value;
}

void sql_script(struct store *store, const char *sql)
{
    if (may_go_on(store))
        sql_note(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

int64_t sql_get_integer(struct sql_rows *rows)
{
    return sqlite3_column_int64(rows->statement->prepared, rows->column++);
}

size_t sql_get_size(struct sql_rows *rows)
{
    return (size_t)sql_get_integer(rows);
}

double sql_get_real(struct sql_rows *rows)
{
    return sqlite3_column_double(rows->statement->prepared, rows->column++);
}

const char *sql_get_text(struct sql_rows *rows, struct arena *arena)
{
    int column = rows->column++;
    if (sqlite3_column_type(rows->statement->prepared, column) == SQLITE_NULL)
        return NULL;
    const char *text = (const char *)sqlite3_column_text(rows->statement->prepared, column);
    if (!text)
        memory_exhausted();
    /* Other programs can write to the file too. */
    size_t length = strlen(text);
    return utf8_valid_length(text, length) == length ? arena_copy(arena, text, length)
                                                     : utf8_repaired(arena, text, length);
}

const void *sql_get_blob(struct sql_rows *rows, struct arena *arena, size_t *length)
{
    const void *bytes = sqlite3_column_blob(rows->statement->prepared, rows->column);
    *length = (size_t)sqlite3_column_bytes(rows->statement->prepared, rows->column++);
    return arena_copy(arena, bytes, *length);
}

void sql_begin(struct store *store)
{
    if (store->depth++ == 0)
        SQL_RUN(store, "BEGIN IMMEDIATE", SQL_NOTHING);
}

/* SQLite would go on writing to the log under the old name, where nobody finds it. */
static void refuse_if_moved(struct store *store)
{
    int moved = 0;
    if (store->failed || store->mode != STORE_WRITE ||
        sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved) != SQLITE_OK || !moved)
        return;
    store_rollback(store);
    /* It also leaves out its last checkpoint, without which the moved file lacks the latest trials. */
    sqlite3_wal_checkpoint_v2(store->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    store->failed = true;
    error_fill(&store->failure, ERROR_FAILED,
               "the database '%s' was moved or removed while it was being written; if it was moved, go on with --db "
               "and its new name",
               store->path);
}

bool sql_end(struct store *store, struct error *err)
{
    assert(store->depth > 0);
    if (--store->depth == 0) {
        refuse_if_moved(store);
        SQL_RUN(store, "COMMIT", SQL_NOTHING);
        if (store->failed)
            store_rollback(store);
    }
    return sql_check(store, err);
}

bool store_begin(struct store *store, struct error *err)
{
    sql_begin(store);
    return !store->failed || sql_end(store, err);
}

bool store_commit(struct store *store, struct error *err)
{
    return sql_end(store, err);
}

void store_rollback(struct store *store)
{
    store->depth = 0;
    /* Some failures end the transaction by themselves. */
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
}

void store_mask(struct store *store, const char *secret)
{
    *ARENA_PUSH(&store->arena, store->secrets, store->secret_count) = arena_text(&store->arena, secret);
}

void sql_disconnect(struct store *store)
{
    for (size_t i = 0; i < store->statement_count; i++)
        sqlite3_finalize(store->statements[i]->prepared);
    store->statement_count = 0;
    sqlite3_close(store->db);
    store->db = NULL;
}

const char **sql_texts(struct sql_rows rows, struct arena *arena, size_t *count)
{
    const char **texts = NULL;
    *count = 0;
    while (sql_next(&rows))
        *ARENA_PUSH(arena, texts, *count) = sql_or_empty(sql_get_text(&rows, arena));
    return texts;
}
