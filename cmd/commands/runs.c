#include "cmd/command.h"
#include "cmd/listing.h"
#include "cmd/terminal.h"

static bool fill_table(struct store *store, struct table *table, struct error *err)
{
    int64_t *ids;
    size_t count;
    bool ok = store_list_runs(store, table->arena, &ids, &count, err);
    listing_run_columns(table);
    for (size_t i = 0; ok && i < count; i++) {
        struct arena arena = {0};
        struct store_run run;
        ok = store_get_run(store, ids[i], &arena, &run, err) && listing_run_cells(table, store, &run, err);
        arena_release(&arena);
    }
    return ok;
}

static bool runs(struct invocation *call, struct error *err)
{
    struct store *store;
    struct table table = {.arena = call->arena};
    bool ok = store_open(flag_db(call), STORE_READ, &store, err) && fill_table(store, &table, err);
    store_close(store);
    if (!ok)
        return false;
    if (!table.cell_count)
        terminal_note("'%s' holds no run yet; `perfexp run` makes one", flag_db(call));
    struct listing listing = listing_begin(call->arena, flag_json(call));
    listing_table(&listing, "runs", &table);
    return listing_end(&listing, true, err);
}

const struct command runs_command = {
    .name = "runs",
    .operands = "",
    .summary = "List the stored runs",
    .description =
        "Lists every run in the database, the oldest first, with its state and its counts of rounds, trials and "
        "failures. It can be used while a run writes, and changes nothing.",
    .flags = {db_flags, format_flags},
    .run = runs,
};
