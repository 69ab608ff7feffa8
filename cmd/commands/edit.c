#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "cmd/command.h"
#include "cmd/stored.h"

/* The findings give such a note the code `user-note`. */
#define NOTE_KEY "user-note#0"

static const struct flag flags[] = {
    {.name = "label", .value = "TEXT", .help = "A name for this run alone; '' takes it away."},
    {.name = "note", .value = "TEXT", .help = "A sentence that the findings repeat; '' takes it away."},
    {.name = "set-aside",
     .value = "REASON",
     .help = "Keep the run out of names and histories, or its --trial out of every number."},
    {.name = "bring-back", .help = "Undo --set-aside."},
    {.name = "trial", .value = "N", .help = "The trial to set aside or bring back.", .repeatable = true},
    {0},
};

static bool check_flags(const struct invocation *call, struct error *err)
{
    const char *reason = flag_value(call, "set-aside", NULL);
    bool back = flag_given(call, "bring-back");
    if (reason && back)
        return error_input(err, "--set-aside and --bring-back undo each other; keep one");
    if (reason && !reason[strspn(reason, " \t\n")])
        return error_input(err, "--set-aside needs a reason, which every report will show");
    if (flag_given(call, "trial") && !reason && !back)
        return error_input(err, "--trial goes with --set-aside or --bring-back");
    return reason || back || flag_given(call, "label") || flag_given(call, "note") ||
           error_input(err, "say what to change, with --label, --note, --set-aside or --bring-back");
}

static bool set_aside(const struct invocation *call, struct store *store, int64_t run, struct error *err)
{
    const char *reason = flag_value(call, "set-aside", NULL);
    size_t count;
    const char **trials = flag_values(call, "trial", &count);
    for (size_t i = 0; i < count; i++) {
        int64_t trial;
        if (!units_parse_integer(trials[i], &trial) || trial < 1)
            return error_input(err, "--trial cannot be '%s'; give a trial's number, as `show --cell` lists them",
                               trials[i]);
        if (!store_set_aside(store, run, trial, reason, err))
            return false;
    }
    return count || !(reason || flag_given(call, "bring-back")) || store_set_aside(store, run, 0, reason, err);
}

static bool change(const struct invocation *call, struct store *store, int64_t run, struct error *err)
{
    const char *label = flag_value(call, "label", NULL), *note = flag_value(call, "note", NULL);
    return (!label || store_set_label(store, run, *label ? label : NULL, err)) &&
           (!note ||
            (*note ? store_add_note(store, run, NOTE_KEY, note, err) : store_remove_note(store, run, NOTE_KEY, err))) &&
           set_aside(call, store, run, err);
}

static bool edit(struct invocation *call, struct error *err)
{
    struct store *store;
    struct store_run run;
    if (!check_flags(call, err) || !stored_open_to_change(call, &store, &run, err))
        return false;
    bool ok = store_begin(store, err) && change(call, store, run.id, err) && store_commit(store, err);
    store_close(store); /* which rolls back what was not committed */
    if (ok)
        printf("Changed run %" PRId64 ".\n", run.id);
    return ok;
}

const struct command edit_command = {
    .name = "edit",
    .operands = "RUN",
    .least = 1,
    .most = 1,
    .summary = "Label or annotate a run; set it or a trial aside, or bring it back",
    .description =
        "Changes what is said of a stored run, and never a measurement. What is set aside stays in the database and in "
        "the view `results`, and every report gives the reason. A run that is set aside can still be named by its "
        "number or its label.",
    .flags = {flags, db_flags},
    .run = edit,
};
