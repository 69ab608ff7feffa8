#include <inttypes.h>

#include "cmd/stored.h"
#include "cmd/terminal.h"

static const struct flag flags[] = {
    {.name = "yes", .help = "Do not ask. Without a terminal it is needed."},
    {0},
};

static bool confirm_and_delete(const struct invocation *call, struct store *store, const struct store_run *run,
                               struct error *err)
{
    struct store_totals totals;
    if (!store_get_totals(store, run->id, &totals, err))
        return false;
    const char *what = arena_printf(call->arena, "run %" PRId64 " (%s) of %s, with %zu trials", run->id,
                                    run->label ? run->label : run->name, store_path(store), totals.trials);
    if (!flag_given(call, "yes") && !terminal_confirm(arena_printf(call->arena, "Delete %s?", what)))
        return error_input(err, "%s was not deleted; confirm at a terminal, or give --yes", what);
    if (store_is_claimed(store, run))
        return error_set(err, "run %" PRId64 " is running; stop it first", run->id);
    if (!store_delete_run(store, run->id, err))
        return false;
    printf("Deleted %s.\n", what);
    return true;
}

static bool delete_run(struct invocation *call, struct error *err)
{
    struct store *store;
    struct store_run run;
    if (!stored_open_to_change(call, &store, &run, err))
        return false;
    bool ok = confirm_and_delete(call, store, &run, err);
    store_close(store);
    return ok;
}

const struct command delete_command = {
    .name = "delete",
    .operands = "RUN",
    .least = 1,
    .most = 1,
    .summary = "Delete a run for good",
    .description =
        "Deletes one run with all of its trials, whole or not at all, once that is confirmed. No later run gets its "
        "number. To keep it out of names and histories without losing it, use `edit --set-aside`.",
    .flags = {flags, db_flags},
    .run = delete_run,
};
