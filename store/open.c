/* Opening and closing the file. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/percent.h"
#include "store/format.h"
#include "store/locks.h"
#include "store/sql.h"

enum {
    WAIT_MS = 5,
    MAX_WAITS = 120 * 1000 / WAIT_MS, /* long enough for another process to merge a few million trials */
    CLOSING_WAITS = 1000 / WAIT_MS,
    CHECKPOINT_PAGES = 1000,
};

static int wait_again(void *unused, int waits)
{
    (void)unused;
    struct error interrupted;
    return waits < MAX_WAITS && interrupt_sleep(WAIT_MS / 1e3, &interrupted);
}

static void connect_to(struct store *store, const char *uri, int flags)
{
    sql_note(store, sqlite3_open_v2(uri, &store->db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL));
    sqlite3_busy_handler(store->db, wait_again, NULL);
}

/* As a URI, no path has a meaning of its own to SQLite, as ":memory:" would. */
static const char *file_uri(struct arena *arena, const char *absolute_path, const char *parameters)
{
    struct buffer uri = {0};
    buffer_add_text(&uri, "file:");
    percent_encode(&uri, absolute_path, "/");
    buffer_printf(&uri, "?%s", parameters);
    return buffer_finish(&uri, arena);
}

static bool exists_beside(struct store *store, const char *path, const char *suffix)
{
    return access(arena_printf(&store->arena, "%s%s", path, suffix), F_OK) == 0;
}

/* Left to itself, even a read-only connection creates the write-ahead log and its index, and leaves them behind. */
static void connect_to_read(struct store *store, const char *path)
{
    for (int waits = 0; !locks_freeze(store->locks) && errno == EAGAIN && !store->failed; waits++)
        sql_note(store, wait_again(NULL, waits) ? SQLITE_OK : SQLITE_BUSY);
    bool has_log = exists_beside(store, path, "-wal"), has_index = exists_beside(store, path, "-shm");
    if (!has_log) {
        /* The file holds everything, and being frozen it stays so. */
        connect_to(store, file_uri(&store->arena, path, "immutable=1"), SQLITE_OPEN_READONLY);
    } else if (has_index) {
        connect_to(store, file_uri(&store->arena, path, "readonly_shm=1"), SQLITE_OPEN_READONLY);
    } else {
        /* A copy of a live database, perhaps. In this locking mode SQLite builds the index in memory. */
        connect_to(store, file_uri(&store->arena, path, "vfs=unix-none"), SQLITE_OPEN_READONLY);
        sql_script(store, "PRAGMA locking_mode = EXCLUSIVE");
    }
    if (store->db)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    /* One transaction lasts as long as the connection, so that all queries agree. */
    sql_script(store, "BEGIN");
}

/* A reader must not change the file, so it migrates a temporary copy. */
static bool migrate_copy(struct store *store, const struct store_formats *formats, struct error *err)
{
    sqlite3 *copy;
    sql_note(store, sqlite3_open("", &copy));
    sqlite3_backup *backup = store->failed ? NULL : sqlite3_backup_init(copy, "main", store->db, "main");
    if (backup) {
        int code = sqlite3_backup_step(backup, -1);
        sql_note(store, code == SQLITE_DONE ? SQLITE_OK : code);
        sqlite3_backup_finish(backup);
    }
    sql_note(store, sqlite3_errcode(copy));
    sql_disconnect(store);
    store->db = copy;
    return format_migrate(store, formats, err);
}

static int checkpoint_unless_frozen(void *context, sqlite3 *db, const char *name, int pages)
{
    const struct store *store = context;
    if (pages >= CHECKPOINT_PAGES && !locks_is_frozen(store->locks))
        sqlite3_wal_checkpoint(db, name);
    return SQLITE_OK;
}

static void connect_to_write(struct store *store, const char *path)
{
    connect_to(store, file_uri(&store->arena, path, "mode=rw"), SQLITE_OPEN_READWRITE);
    if (store->failed)
        return;
    /* When two processes create a file at once, SQLite refuses one of them here without waiting. */
    int code, waits = 0;
    do
        code = sqlite3_exec(store->db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    while (code == SQLITE_BUSY && wait_again(NULL, waits += MAX_WAITS / 100));
    sql_note(store, code);
    sql_script(store, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
    sqlite3_wal_hook(store->db, checkpoint_unless_frozen, store);
}

static bool open_locks(struct store *store, char *absolute_path, struct error *err)
{
    struct stat status;
    if (stat(store->path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_input(err, "'%s' is not a file, so it cannot be a database; name another with --db", store->path);
    store->locks = locks_open(store->path, store->mode == STORE_WRITE);
    if (store->locks && realpath(store->path, absolute_path))
        return true;
    if (errno == ENOENT && store->mode == STORE_READ)
        return error_input(err, "there is no database '%s'; `perfexp run` makes one, and --db names another",
                           store->path);
    return error_as(err, errno == ENOSPC ? ERROR_FAILED : ERROR_INPUT, "cannot open '%s': %s", store->path,
                    strerror(errno));
}

static bool open_file(struct store *store, const struct store_formats *formats, struct error *err)
{
    char path[PATH_MAX];
    int version;
    if (!open_locks(store, path, err))
        return false;
    /* A writer looks first as a reader too, since opening a file for writing can already change it. */
    connect_to_read(store, path);
    if (!format_identify(store, formats, &version, err))
        return false;
    if (store->mode == STORE_READ) {
        bool ready = version == formats->latest || migrate_copy(store, formats, err);
        /* Nobody can begin an empty file while it is frozen. */
        if (version != formats->latest)
            locks_thaw(store->locks);
        return ready;
    }
    sql_disconnect(store);
    locks_thaw(store->locks);
    connect_to_write(store, path);
    if (!sql_check(store, err) || (version != formats->latest && !format_migrate(store, formats, err)))
        return false;
    /* A source folder's digest leaves a database out by the id in its header, so that cannot wait in the log. */
    if (version == 0)
        checkpoint_unless_frozen(store, store->db, "main", CHECKPOINT_PAGES);
    return true;
}

bool store_open_with(const char *path, enum store_mode mode, const struct store_formats *formats, struct store **store,
                     struct error *err)
{
    struct store *opened = memory_new(1, sizeof *opened);
    opened->path = arena_text(&opened->arena, path);
    opened->mode = mode;
    bool ok = open_file(opened, formats, err);
    if (!ok)
        store_close(opened);
    *store = ok ? opened : NULL;
    return ok;
}

bool store_open(const char *path, enum store_mode mode, struct store **store, struct error *err)
{
    return store_open_with(path, mode, &store_formats, store, err);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    /* Under a reader the log must stay beside the file, where whoever copies the file may overlook it. */
    bool has_written = store->mode == STORE_WRITE && store->db && sqlite3_total_changes(store->db) > 0;
    for (int waits = 0; has_written && waits < CLOSING_WAITS && locks_is_frozen(store->locks); waits++)
        wait_again(NULL, waits);
    sql_disconnect(store);
    locks_close(store->locks);
    arena_release(&store->arena);
    free(store);
}

const char *store_path(const struct store *store)
{
    return store->path;
}

bool store_is_database(const char *path)
{
    struct stat status;
    struct locks *locks = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? locks_open(path, false) : NULL;
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    bool is_database = locks && locks_read_start(locks, start, sizeof start) && !memcmp(start, magic, sizeof magic);
    locks_close(locks);
    return is_database;
}

bool store_claim(struct store *store, const char *identity, size_t shard, struct error *err)
{
    if (locks_claim(store->locks, identity, shard))
        return true;
    if (errno == EAGAIN)
        return error_set(err,
                         "another perfexp is already running this matrix into '%s'; wait for it, stop it, or name "
                         "another file with --db",
                         store->path);
    return error_set(err, "cannot lock '%s': %s; name a file on a local disk with --db", store->path, strerror(errno));
}

bool store_is_claimed(struct store *store, const struct store_run *run)
{
    /* A claim is on an identity, and only its latest run can be the one that is being written. */
    int64_t latest;
    struct error ignored;
    return locks_is_claimed(store->locks, run->identity, run->shard) &&
           store_latest_run(store, run->identity, run->shard, run->shards, &latest, &ignored) && latest <= run->id;
}
