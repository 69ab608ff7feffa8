#include "store/shard.h"

#include <inttypes.h>
#include <string.h>

#include "store/cells.h"
#include "store/trial_rows.h"

struct copying {
    const struct shard *shard;
    struct store *out;
    int64_t run;
    size_t count;
};

/* The command that gives the whole run: a shard's, less --shard and its value. */
static const char *whole_command(struct arena *arena, const char *command)
{
    static const char flag[] = " --shard";
    const char *start = command ? strstr(command, flag) : NULL;
    if (!start || !start[strlen(flag)])
        return command;
    return arena_printf(arena, "%.*s%s", (int)(start - command), command, strchrnul(start + strlen(flag) + 1, ' '));
}

static bool copy_cell(void *context, const struct store_cell *cell, struct error *err)
{
    const struct copying *copying = context;
    cells_add(copying->out, copying->run, cell, true);
    return sql_check(copying->out, err);
}

bool shard_describe(const struct shard *shard, struct store *out, int64_t *run, struct arena *arena, struct error *err)
{
    struct store_run whole = shard->run;
    whole.id = *run;
    whole.shard = whole.shards = 0;
    whole.command = whole_command(arena, whole.command);
    if (*run)
        return store_update_run(out, &whole, err);
    if (!store_add_run(out, &whole, NULL, err))
        return false;
    *run = whole.id;
    SQL_RUN(out, "UPDATE runs SET planned_cells = ?, version = ? WHERE id = ?", sql_integer(whole.planned_cells),
            sql_text(whole.version), sql_integer(*run));
    return store_each_planned_cell(shard->store, shard->run.id, copy_cell, &(struct copying){shard, out, *run, 0}, err);
}

/* Every shard names its test beds alike, and they are different hosts. */
static const char *name_testbed(struct buffer *name, const struct shard *shard, const char *own)
{
    buffer_truncate(name, 0);
    buffer_printf(name, "shard %zu%s%s", shard->run.shard, *own ? ", " : "", own);
    return name->data;
}

static bool copy_trial(void *context, const struct store_trial *trial, struct error *err)
{
    struct copying *copying = context;
    struct buffer testbed = {0};
    struct store_trial copy = *trial;
    copy.testbed = name_testbed(&testbed, copying->shard, trial->testbed);
    int64_t cell = cells_find_or_add(copying->out, copying->run, &trial->cell);
    trial_insert(copying->out, copying->run, cell, copying->shard->run.shard, &copy);
    buffer_release(&testbed);
    copying->count++;
    return sql_check(copying->out, err);
}

static bool copy_hosts(const struct shard *shard, struct store *out, int64_t run, struct arena *arena,
                       struct error *err)
{
    struct store_fact *facts;
    struct store_build *builds;
    size_t fact_count, build_count;
    bool ok = store_get_facts(shard->store, shard->run.id, arena, &facts, &fact_count, err) &&
              store_get_builds(shard->store, shard->run.id, arena, &builds, &build_count, err);
    struct buffer testbed = {0};
    for (size_t i = 0; ok && i < fact_count; i++) {
        facts[i].testbed = name_testbed(&testbed, shard, facts[i].testbed);
        ok = store_add_facts(out, run, &facts[i], 1, err);
    }
    for (size_t i = 0; ok && i < build_count; i++) {
        builds[i].testbed = name_testbed(&testbed, shard, builds[i].testbed);
        ok = store_add_build(out, run, &builds[i], err);
    }
    buffer_release(&testbed);
    return ok;
}

/* SELECT gives a key and a value for a run; INSERT takes a run and those two. */
static void copy_pairs(const struct shard *shard, const char *select, struct store *out, int64_t run,
                       const char *insert, struct arena *arena)
{
    struct sql_rows rows = SQL_ROWS(shard->store, select, sql_integer(shard->run.id));
    while (sql_next(&rows)) {
        const char *key = sql_get_text(&rows, arena), *value = sql_get_text(&rows, arena);
        SQL_RUN(out, insert, sql_integer(run), sql_text(key), sql_text(value));
    }
}

/* A trial that is set aside, by its slot and attempt, since a copy of it has another id. */
struct aside {
    const char *reason, *cell;
    size_t round, repeat, attempt;
};

struct asides {
    struct aside *items;
    size_t count;
};

static void read_asides(struct store *store, int64_t run, size_t shard, struct arena *arena, struct asides *asides)
{
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT reason, name, round, repeat, attempt FROM set_aside a"
                                    " CROSS JOIN trials t ON t.id = trial CROSS JOIN cells c ON c.id = cell"
                                    " WHERE a.run = ? AND shard = ?",
                                    sql_integer(run), sql_integer(shard));
    while (sql_next(&rows)) {
        struct aside *aside = ARENA_PUSH(arena, asides->items, asides->count);
        aside->reason = sql_get_text(&rows, arena);
        aside->cell = sql_get_text(&rows, arena);
        aside->round = sql_get_size(&rows);
        aside->repeat = sql_get_size(&rows);
        aside->attempt = sql_get_size(&rows);
    }
}

static void write_asides(struct store *out, int64_t run, struct asides asides)
{
    for (size_t i = 0; i < asides.count; i++) {
        const struct aside *aside = &asides.items[i];
        SQL_RUN(out,
                "REPLACE INTO set_aside SELECT run, id, ?2 FROM trials WHERE run = ?1 AND purpose = 'measure'"
                " AND cell = (SELECT id FROM cells WHERE run = ?1 AND name = ?) AND round = ? AND repeat = ?"
                " AND attempt = ?",
                sql_integer(run), sql_text(aside->reason), sql_text(aside->cell), sql_integer(aside->round),
                sql_integer(aside->repeat), sql_integer(aside->attempt));
    }
}

/* A resumed merged run has measured the missing rounds itself, and a round must not mix two test beds. */
static bool check_not_resumed(const struct shard *shard, struct store *out, int64_t run, struct error *err)
{
    bool resumed =
        SQL_NUMBER(out, "SELECT 1 FROM trials WHERE run = ? AND purpose = 'measure' AND shard = 0", sql_integer(run));
    return sql_check(out, err) &&
           (!resumed || error_input(err,
                                    "run %" PRId64 " of '%s' has trials of its own since it was merged, which those of "
                                    "'%s' could repeat; merge into another file",
                                    run, out->path, shard->store->path));
}

bool shard_copy(const struct shard *shard, struct store *out, int64_t run, struct arena *arena, size_t *copied,
                struct error *err)
{
    const struct store_run *own = &shard->run;
    int64_t revision = 1 + SQL_NUMBER(shard->store, "SELECT count(*) + total(replaced) FROM trials WHERE run = ?",
                                      sql_integer(own->id));
    int64_t held = SQL_NUMBER(out, "SELECT revision FROM merged_shards WHERE run = ? AND shard = ?", sql_integer(run),
                              sql_integer(own->shard));
    if (!sql_check(shard->store, err) || !sql_check(out, err))
        return false;
    struct asides asides = {0};
    read_asides(shard->store, own->id, 0, arena, &asides);
    read_asides(out, run, own->shard, arena, &asides);
    if (held >= revision) {
        write_asides(out, run, asides);
        return sql_check(shard->store, err) && sql_check(out, err);
    }
    if (!*copied && !check_not_resumed(shard, out, run, err))
        return false;
    SQL_RUN(out,
            "DELETE FROM set_aside WHERE run = ?1 AND trial IN (SELECT id FROM trials WHERE run = ?1 AND shard = ?)",
            sql_integer(run), sql_integer(own->shard));
    if (held)
        SQL_RUN(out, "DELETE FROM trials WHERE run = ? AND shard = ?", sql_integer(run), sql_integer(own->shard));
    SQL_RUN(out, "REPLACE INTO merged_shards VALUES (?, ?, ?, ?, ?)", sql_integer(run), sql_integer(own->shard),
            sql_integer(own->shards), sql_text(own->uid), sql_integer(revision));
    SQL_RUN(out, "UPDATE runs SET started = min(started, ?), first_rounds = min(first_rounds, ?) WHERE id = ?",
            sql_real(own->started_s), sql_integer(own->first_rounds), sql_integer(run));
    copy_pairs(shard, "SELECT key, text FROM notes WHERE run = ? ORDER BY rowid", out, run,
               "INSERT OR IGNORE INTO notes VALUES (?, ?, ?)", arena);
    copy_pairs(shard, "SELECT key, value FROM state WHERE run = ? AND key != '" STORE_FAILURE_KEY "' ORDER BY rowid",
               out, run, "INSERT OR IGNORE INTO state VALUES (?, ?, ?)", arena);

    struct copying copying = {shard, out, run, 0};
    struct store_filter all = {.everything = true, .parts = STORE_ALL_PARTS};
    bool ok = copy_hosts(shard, out, run, arena, err) &&
              store_each_trial(shard->store, own->id, &all, copy_trial, &copying, err);
    *copied += copying.count;
    if (ok)
        write_asides(out, run, asides);
    return ok && sql_check(out, err);
}
