#include "store/format.h"

#include "store/sql.h"

enum {
    APPLICATION_ID = 0x50657870 /* "Pexp" */
};

extern const struct embedded_file store_files[];

static const char *const steps[] = {
    "store/format/1.sql",
    "store/format/2.sql",
};
const struct store_formats store_formats = {store_files, steps, COUNT_OF(steps)};

bool format_identify(struct store *store, const struct store_formats *formats, int *version, struct error *err)
{
    int64_t application = SQL_NUMBER(store, "PRAGMA application_id", SQL_NOTHING);
    int64_t tables = SQL_NUMBER(store, "SELECT count(*) FROM sqlite_master", SQL_NOTHING);
    *version = (int)SQL_NUMBER(store, "PRAGMA user_version", SQL_NOTHING);
    if (!sql_check(store, err))
        return false;
    bool empty = application == 0 && *version == 0 && tables == 0;
    if (!empty && (application != APPLICATION_ID || *version < 1))
        return error_input(err, "'%s' is another program's database, and was left as it is; name another with --db",
                           store->path);
    if (*version > formats->latest)
        return error_input(err,
                           "'%s' was written by a newer perfexp: it has format %d, and perfexp %s reads up to %d; "
                           "upgrade perfexp, or name another file with --db",
                           store->path, *version, PERFEXP_VERSION, formats->latest);
    return true;
}

bool format_migrate(struct store *store, const struct store_formats *formats, struct error *err)
{
    /* Another process may have done it since the file was last looked at. */
    int version;
    sql_begin(store);
    if (!format_identify(store, formats, &version, err)) {
        store_rollback(store);
        return false;
    }
    for (; version < formats->latest; version++) {
        sql_script(store, embedded_text(formats->files, formats->steps[version]));
        sql_script(store, arena_printf(&store->arena, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                       APPLICATION_ID, version + 1));
    }
    return sql_end(store, err);
}
