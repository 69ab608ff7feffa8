#include "experiments/dataset/import.h"

#include "experiments/dataset/stored.h"

struct import {
    const struct dataset *data;
    struct store *store;
    int64_t run;
};

/* A stored factor has its baseline first. */
static uint16_t stored_level(const struct factor *factor, size_t level)
{
    return (uint16_t)(level == factor->baseline ? 0 : level + (level < factor->baseline));
}

static void describe(const struct dataset *data, struct store_run *run)
{
    run->identity = "imported";
    run->imported = true;
    run->metric = data->pattern ? data->pattern : data->metrics[0].name;
    /* The store keeps no units, so what they said of the direction is kept in their place. */
    const struct dataset_metric *first = data->metrics;
    if (!run->better && !data->pattern && !first->better_guessed &&
        first->kind.sort != metric_kind_of(first->name).sort)
        run->better = first->lower_is_better ? "lower" : "higher";
    run->scale = data->settings.linear ? "linear" : "log";
    run->margin = data->settings.margin;
    run->alpha = data->settings.alpha;
    run->factors = ARENA_NEW(data->arena, struct factor, data->factor_count);
    run->factor_count = data->factor_count;
    for (size_t i = 0; i < data->factor_count; i++) {
        const struct factor *factor = &data->factors[i];
        const char **levels = ARENA_NEW(data->arena, const char *, factor->level_count);
        for (size_t level = 0; level < factor->level_count; level++)
            levels[stored_level(factor, level)] = factor->levels[level];
        run->factors[i] = (struct factor){
            .name = factor->name, .cost = factor->cost, .levels = levels, .level_count = factor->level_count};
    }
}

static bool add_trial(void *context, const struct record_trial *row, struct error *err)
{
    struct import *import = context;
    uint16_t levels[DATASET_MAX_FACTORS];
    for (size_t i = 0; i < import->data->factor_count; i++)
        levels[i] = stored_level(&import->data->factors[i], row->levels[i]);
    struct store_flag flags[DATASET_MAX_FLAGS];
    for (size_t i = 0; i < row->flag_count; i++)
        flags[i] = (struct store_flag){row->flags[i], NULL};
    char boot[24];
    snprintf(boot, sizeof boot, "%zu", row->boot);
    /* With its row as its `repeat`, no trial replaces another, and findings can still name the row. */
    struct store_trial trial = {
        .round = row->round,
        .cell = {row->cell, levels, import->data->factor_count},
        .repeat = (size_t)row->id,
        .cause = row->cause,
        .metrics = row->metrics,
        .metric_count = row->metric_count,
        .flags = flags,
        .flag_count = row->flag_count,
        .boots = &(struct store_boot){"server", boot},
        .boot_count = row->boot != 0,
    };
    return store_add_trial(import->store, import->run, &trial, err);
}

bool import_record(const struct record *record, const struct dataset *data, struct store *store, struct store_run *run,
                   struct error *err)
{
    describe(data, run);
    bool ok = store_begin(store, err) && store_add_run(store, run, NULL, err);
    for (size_t i = 0; ok && i < record->note_count; i++)
        ok = store_add_note(store, run->id, stored_note_key(data->arena, &record->notes[i], i), record->notes[i].text,
                            err);
    struct import import = {data, store, run->id};
    ok = ok && record->each_trial(record, &(struct record_query){.boots = true}, add_trial, &import, err) &&
         store_finish_run(store, run->id, 0, err) && store_commit(store, err);
    if (!ok)
        store_rollback(store);
    return ok;
}
