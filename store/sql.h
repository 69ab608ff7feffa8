/* Statements and transactions, for the store's own files.
 *
 * The first failure sticks: later statements do nothing and give no rows, until sql_check or sql_end reports it. So a
 * function runs its statements one after another, and checks once. */
#ifndef STORE_SQL_H
#define STORE_SQL_H

#include <sqlite3.h>

#include "store/store.h"

struct store {
    struct arena arena;
    const char *path;
    enum store_mode mode;
    sqlite3 *db;
    struct locks *locks;
    struct sql_statement **statements; /* each is prepared once */
    size_t statement_count;
    const char **secrets;
    size_t secret_count;
    int depth; /* of sql_begin */
    bool failed;
    struct error failure;
};

struct sql_value {
    enum {
        SQL_END,
        SQL_INTEGER,
        SQL_REAL,
        SQL_TEXT,
        SQL_BLOB
    } type;
    bool masked; /* secrets are taken out of it */
    int64_t integer;
    double real;
    const char *bytes; /* NULL text is SQL's NULL */
    size_t length;     /* of a blob */
};

#define sql_integer(value) ((struct sql_value){SQL_INTEGER, .integer = (int64_t)(value)})
#define sql_real(value) ((struct sql_value){SQL_REAL, .real = (value)})
#define sql_text(text) ((struct sql_value){SQL_TEXT, .bytes = (text)})
/* Text that hosts or users wrote freely. */
#define sql_prose(text) ((struct sql_value){SQL_TEXT, .masked = true, .bytes = (text)})
#define sql_blob(data, size, mask) ((struct sql_value){SQL_BLOB, .masked = (mask), .bytes = (data), .length = (size)})

struct sql_rows {
    struct store *store;
    struct sql_statement *statement; /* NULL once the rows have ended */
    int column;
};

/* SQL is a string literal, and VALUES end with SQL_END. Call sql_next until it is false, or else sql_stop. */
struct sql_rows sql_start(struct store *store, const char *sql, const struct sql_value *values);
bool sql_next(struct sql_rows *rows);
void sql_stop(struct sql_rows *rows);
/* Ends ROWS, and gives the first column of their first row, or 0. */
int64_t sql_first(struct sql_rows rows);
/* Ends ROWS, and gives the first column of each. */
const char **sql_texts(struct sql_rows rows, struct arena *arena, size_t *count);

/* Each takes the store, the SQL and one value or more. */
#define SQL_ROWS(store, sql, ...) sql_start(store, sql, (const struct sql_value[]){__VA_ARGS__, {.type = SQL_END}})
#define SQL_NUMBER(...) sql_first(SQL_ROWS(__VA_ARGS__))
#define SQL_RUN(...) ((void)SQL_NUMBER(__VA_ARGS__))
#define SQL_INSERT(store, ...) (SQL_RUN(store, __VA_ARGS__), (int64_t)sqlite3_last_insert_rowid((store)->db))
/* For a statement that takes no value. */
#define SQL_NOTHING ((struct sql_value){.type = SQL_END})
/* Any number of statements, with no values and no rows. */
void sql_script(struct store *store, const char *sql);

/* Each reads the row's next column. In an initialiser their order would be unspecified, so assign one at a time. */
int64_t sql_get_integer(struct sql_rows *rows);
size_t sql_get_size(struct sql_rows *rows);
double sql_get_real(struct sql_rows *rows);
const char *sql_get_text(struct sql_rows *rows, struct arena *arena); /* NULL for SQL's NULL */
const void *sql_get_blob(struct sql_rows *rows, struct arena *arena, size_t *length);

/* Makes SQLite's result CODE the failure, unless it is SQLITE_OK or there is one already. */
void sql_note(struct store *store, int code);
/* Reports the failure, if there is one, and forgets it. */
bool sql_check(struct store *store, struct error *err);

/* These nest. The outermost sql_end commits, or after a failure rolls back; each does what sql_check does. */
void sql_begin(struct store *store);
bool sql_end(struct store *store, struct error *err);

/* Closes the connection, which may be opened again. */
void sql_disconnect(struct store *store);

static inline const char *sql_or_empty(const char *text)
{
    return text ? text : "";
}

#endif
