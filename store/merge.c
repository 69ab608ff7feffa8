#include "store/merge.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "store/shard.h"

struct merge {
    struct arena *arena;
    struct store *out;
    struct store **inputs; /* NULL where the input is the output */
    struct shard *shards;
    size_t shard_count;
    struct merge_result *result;
};

static bool check_belongs(const struct shard *shard, const struct shard *other, struct error *err)
{
    const struct store_run *a = &shard->run, *b = &other->run;
    const char *path = shard->store->path, *other_path = other->store->path;
    if (!text_equal(a->identity, b->identity))
        return error_input(err,
                           "'%s' is a shard of another matrix than '%s' is ('%s' %.8s, against '%s' %.8s); leave it "
                           "out, or run it again from the same matrix, files and flags",
                           path, other_path, a->name, a->identity, b->name, b->identity);
    if (a->shards != b->shards)
        return error_input(err, "'%s' is one of %zu shards and '%s' one of %zu, so their rounds overlap; leave one out",
                           path, a->shards, other_path, b->shards);
    if (a->shard == b->shard && !text_equal(a->uid, b->uid))
        return error_input(err, "'%s' and '%s' are two different runs of shard %zu/%zu; leave one out", other_path,
                           path, a->shard, a->shards);
    return true;
}

/* A file has no digest if the run wrote it. Nor has a large one, whose size and time (with a dash) differ by copy. */
static bool check_same_files(const struct shard *shard, struct store *other, int64_t run, struct arena *arena,
                             struct error *err)
{
    struct sql_rows rows = SQL_ROWS(shard->store,
                                    "SELECT key, value, substr(key, instr(key, 'file ') + 5) FROM state WHERE run = ?"
                                    " AND (key GLOB 'file *' OR key GLOB 'named file *')"
                                    " AND value != '' AND value NOT GLOB '*-*'",
                                    sql_integer(shard->run.id));
    const char *changed = NULL;
    while (sql_next(&rows)) {
        const char *key = sql_get_text(&rows, arena), *digest = sql_get_text(&rows, arena);
        const char *name = sql_get_text(&rows, arena);
        if (SQL_NUMBER(other, "SELECT 1 FROM state WHERE run = ? AND key = ? AND value NOT IN ('', ?)",
                       sql_integer(run), sql_text(key), sql_text(digest)))
            changed = name;
    }
    return sql_check(shard->store, err) && sql_check(other, err) &&
           (!changed || error_input(err,
                                    "'%s' was measured with another '%s' than run %" PRId64 " of '%s' was; leave it "
                                    "out, run it again with the same file, or merge it into another database",
                                    shard->store->path, changed, run, other->path));
}

static bool add_shard(struct merge *merge, struct store *store, int64_t id, struct error *err)
{
    struct shard shard = {.store = store};
    if (!store_get_run(store, id, merge->arena, &shard.run, err))
        return false;
    for (size_t i = 0; i < merge->shard_count; i++)
        if (!check_belongs(&shard, &merge->shards[i], err) ||
            !check_same_files(&shard, merge->shards[i].store, merge->shards[i].run.id, merge->arena, err))
            return false;
    *ARENA_PUSH(merge->arena, merge->shards, merge->shard_count) = shard;
    return true;
}

static bool add_shards_of(struct merge *merge, struct store *store, struct error *err)
{
    struct sql_rows rows = SQL_ROWS(store,
                                    "SELECT max(id) FROM runs WHERE (identity, shards) ="
                                    " (SELECT identity, shards FROM runs WHERE shards > 0 ORDER BY id DESC LIMIT 1)"
                                    " GROUP BY shard ORDER BY shard",
                                    SQL_NOTHING);
    size_t before = merge->shard_count;
    bool ok = true;
    while (ok && sql_next(&rows))
        ok = add_shard(merge, store, sql_get_integer(&rows), err);
    sql_stop(&rows);
    if (!ok || !sql_check(store, err))
        return false;
    /* `merge -o all.db *.db` names its own output when it is repeated. */
    bool is_output = store->mode == STORE_WRITE && before > 0;
    return merge->shard_count > before || is_output ||
           error_input(err, "'%s' holds no shard; `perfexp run --shard I/N` makes one", store->path);
}

/* All that can be refused is, before the output is created. */
static bool gather(struct merge *merge, const char *output, const char *const *inputs, size_t count, struct error *err)
{
    bool output_is_input = false;
    for (size_t i = 0; i < count; i++) {
        if (file_same(inputs[i], output))
            output_is_input = true;
        else if (!store_open(inputs[i], STORE_READ, &merge->inputs[i], err) ||
                 !add_shards_of(merge, merge->inputs[i], err))
            return false;
    }
    return store_open(output, STORE_WRITE, &merge->out, err) &&
           (!output_is_input || add_shards_of(merge, merge->out, err));
}

/* The first shard whose place in RUN another run of it has taken, or NULL. */
static const struct shard *displaced(const struct merge *merge, int64_t run)
{
    for (const struct shard *shard = merge->shards; shard < merge->shards + merge->shard_count; shard++)
        if (SQL_NUMBER(merge->out, "SELECT 1 FROM merged_shards WHERE run = ? AND shard = ? AND uid != ?",
                       sql_integer(run), sql_integer(shard->run.shard), sql_text(shard->run.uid)))
            return shard;
    return NULL;
}

static bool choose_run(struct merge *merge, int64_t *run, struct error *err)
{
    const struct store_run *first = &merge->shards[0].run;
    for (size_t i = 0; i < merge->shard_count && !*run; i++)
        *run = SQL_NUMBER(merge->out, "SELECT max(run) FROM merged_shards WHERE uid = ?",
                          sql_text(merge->shards[i].run.uid));
    const struct shard *rival = displaced(merge, *run);
    if (rival)
        return error_input(err,
                           "run %" PRId64 " of '%s' holds another run of shard %zu/%zu than '%s' does; merge into "
                           "another file",
                           *run, merge->out->path, rival->run.shard, rival->run.shards, rival->store->path);
    if (!*run) {
        int64_t latest = SQL_NUMBER(
            merge->out, "SELECT max(id) FROM runs JOIN merged_shards m ON run = id WHERE identity = ? AND m.shards = ?",
            sql_text(first->identity), sql_integer(first->shards));
        *run = displaced(merge, latest) ? 0 : latest;
    }
    return sql_check(merge->out, err);
}

/* A shard that was extended sets the rounds of the whole. */
static bool describe(struct merge *merge, struct error *err)
{
    const struct shard *longest = merge->shards;
    for (size_t i = 1; i < merge->shard_count; i++)
        if (merge->shards[i].run.rounds > longest->run.rounds)
            longest = &merge->shards[i];
    struct merge_result *result = merge->result;
    result->shards = longest->run.shards;
    result->rounds = (size_t)SQL_NUMBER(merge->out, "SELECT rounds FROM runs WHERE id = ?", sql_integer(result->run));
    if (result->run && result->rounds >= longest->run.rounds)
        return true;
    result->rounds = longest->run.rounds;
    return shard_describe(longest, merge->out, &result->run, merge->arena, err);
}

static void add_number(struct arena *arena, struct merge_numbers *numbers, size_t number)
{
    *ARENA_PUSH(arena, numbers->items, numbers->count) = number;
}

static bool find_missing(struct merge *merge, struct error *err)
{
    struct merge_result *result = merge->result;
    struct store *out = merge->out;
    for (size_t shard = 1; shard <= result->shards; shard++)
        if (!SQL_NUMBER(out, "SELECT 1 FROM merged_shards WHERE run = ? AND shard = ?", sql_integer(result->run),
                        sql_integer(shard)))
            add_number(merge->arena, &result->missing_shards, shard);
    for (size_t round = 1; round <= result->rounds; round++) {
        size_t trials = (size_t)SQL_NUMBER(out,
                                           "SELECT count(*) FROM trials INDEXED BY trials_by_slot"
                                           " WHERE run = ? AND purpose = 'measure' AND round = ? AND NOT replaced",
                                           sql_integer(result->run), sql_integer(round));
        if (trials < merge->shards[0].run.planned_cells)
            add_number(merge->arena, trials ? &result->partial_rounds : &result->missing_rounds, round);
    }
    result->finished = result->missing_rounds.count + result->partial_rounds.count == 0;
    SQL_RUN(out,
            "UPDATE runs SET ended = CASE WHEN ?2 THEN"
            " coalesce(ended, (SELECT max(started + duration) FROM trials WHERE run = ?1), started) END WHERE id = ?1",
            sql_integer(result->run), sql_integer(result->finished));
    return store_get_totals(out, result->run, &result->totals, err);
}

static bool write_merged(struct merge *merge, struct error *err)
{
    struct merge_result *result = merge->result;
    bool ok = store_claim(merge->out, merge->shards[0].run.identity, 0, err) && store_begin(merge->out, err) &&
              choose_run(merge, &result->run, err) && describe(merge, err);
    for (size_t i = 0; ok && i < merge->shard_count; i++)
        ok = check_same_files(&merge->shards[i], merge->out, result->run, merge->arena, err) &&
             shard_copy(&merge->shards[i], merge->out, result->run, merge->arena, &result->copied, err);
    return ok && find_missing(merge, err) && store_commit(merge->out, err);
}

bool store_merge(const char *output, const char *const *inputs, size_t count, struct arena *arena,
                 struct merge_result *result, struct error *err)
{
    *result = (struct merge_result){0};
    struct merge merge = {.arena = arena, .inputs = ARENA_NEW(arena, struct store *, count), .result = result};
    bool ok = gather(&merge, output, inputs, count, err) &&
              (merge.shard_count ? write_merged(&merge, err) : error_input(err, "there are no shards to merge"));
    /* Closing rolls back what was not committed. */
    store_close(merge.out);
    for (size_t i = 0; i < count; i++)
        store_close(merge.inputs[i]);
    return ok;
}
