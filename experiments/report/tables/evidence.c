/* The settings as they were read back. Programs get every reading, and people each distinct one with its count. */
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/names.h"
#include "experiments/report/tables/tables.h"

enum {
    MOST_DISTINCT = 2000
};

static const struct record_query with_evidence = {.evidence = true};

static void columns_reading(struct table *table)
{
    table_column(table, TABLE_TEXT, "host", "Host");
    table_column(table, TABLE_TEXT, "setting", "Setting");
    table_column(table, TABLE_PROSE, "wanted", "Wanted");
    table_column(table, TABLE_PROSE, "observed", "Observed");
    table_column(table, TABLE_TEXT, "status", "Status");
}

static void cells_reading(struct table *table, const struct store_evidence *reading)
{
    table_text(table, reading->host);
    table_text(table, reading->setting);
    table_text(table, reading->wanted);
    table_text(table, reading->observed);
    table_text(table, reading->status);
}

static bool add_readings(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct table *table = context;
    for (size_t i = 0; i < trial->evidence_count; i++) {
        table_count(table, trial->id);
        table_text(table, trial->cell);
        table_text(table, trial->evidence[i].phase);
        cells_reading(table, &trial->evidence[i]);
    }
    return true;
}

static bool stream_readings(struct table *table, void *context, struct error *err)
{
    const struct record *record = context;
    return record->each_trial(record, &with_evidence, add_readings, table, err);
}

struct distinct {
    const char *key;
    struct store_evidence reading;
    size_t trials, readings;
    int64_t last_trial;
};

struct tally {
    struct names keys;
    struct buffer key;
    struct distinct *items;
    size_t count, left_out;
};

static const char *keep(struct arena *arena, const char *text)
{
    return text ? arena_text(arena, text) : NULL;
}

/* NULL once there are too many. Parts of the key end in a byte that sorts first. */
static struct distinct *find_distinct(struct tally *tally, const struct store_evidence *reading)
{
    const char *parts[] = {reading->host, reading->setting, reading->wanted, reading->observed, reading->status};
    buffer_truncate(&tally->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_text(&tally->key, parts[i] ? parts[i] : "");
        buffer_add_char(&tally->key, '\1');
    }
    size_t index = tally->count < MOST_DISTINCT ? names_add(&tally->keys, tally->key.data)
                                                : names_find(&tally->keys, tally->key.data);
    if (index == NAMES_NONE)
        return NULL;
    struct arena *arena = tally->keys.arena;
    if (index == tally->count)
        *ARENA_PUSH(arena, tally->items, tally->count) = (struct distinct){
            .key = tally->keys.texts[index],
            .reading = {.host = keep(arena, reading->host),
                        .setting = keep(arena, reading->setting),
                        .wanted = keep(arena, reading->wanted),
                        .observed = keep(arena, reading->observed),
                        .status = keep(arena, reading->status)},
        };
    return &tally->items[index];
}

static bool count_readings(void *context, const struct record_trial *trial, struct error *err)
{
    (void)err;
    struct tally *tally = context;
    for (size_t i = 0; i < trial->evidence_count; i++) {
        struct distinct *distinct = find_distinct(tally, &trial->evidence[i]);
        if (!distinct) {
            tally->left_out++;
            continue;
        }
        distinct->trials += distinct->readings++ == 0 || distinct->last_trial != trial->id;
        distinct->last_trial = trial->id;
    }
    return true;
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct distinct *)a)->key, ((const struct distinct *)b)->key);
}

static bool summarise(const struct record *record, struct table *table, struct error *err)
{
    struct tally tally = {.keys = {.arena = table->arena}};
    bool ok = !record->run || record->each_trial(record, &with_evidence, count_readings, &tally, err);
    buffer_release(&tally.key);
    columns_reading(table);
    table_column(table, TABLE_NUMBER, NULL, "Trials");
    table_column(table, TABLE_NUMBER, NULL, "Readings");
    if (tally.count)
        qsort(tally.items, tally.count, sizeof *tally.items, by_key);
    else
        table_note(table, "No setting was read back.");
    for (size_t i = 0; i < tally.count; i++) {
        cells_reading(table, &tally.items[i].reading);
        table_count(table, (int64_t)tally.items[i].trials);
        table_count(table, (int64_t)tally.items[i].readings);
    }
    if (tally.left_out)
        table_note(table, "Readings left out: %zu. --format csv gives them all.", tally.left_out);
    return ok;
}

bool tables_evidence(const struct writeup *writeup, struct table *table, struct error *err)
{
    table->title = "Settings, as read back from the hosts";
    if (!writeup_for_programs(writeup))
        return summarise(writeup->record, table, err);
    table_column(table, TABLE_NUMBER, "trial", NULL);
    table_column(table, TABLE_TEXT, "cell", NULL);
    table_column(table, TABLE_TEXT, "phase", NULL);
    columns_reading(table);
    table->stream = stream_readings;
    table->context = (void *)writeup->record;
    return true;
}
