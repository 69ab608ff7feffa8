#include "cmd/show/show.h"

#include <inttypes.h>

#include "base/choices.h"
#include "base/units.h"
#include "cmd/source.h"
#include "experiments/dataset/origin.h"
#include "experiments/design/design.h"

static const struct flag flags[] = {
    {.name = "cell",
     .value = "CELL",
     .help = "Only this cell, such as a=on,b=off, baseline or recommended; other factors are at their baseline."},
    {.name = "trial", .value = "N", .help = "All that is stored of one trial, with its logs."},
    {.name = "logs", .help = "What the builds, servers, loads and hooks printed."},
    {.name = "matrix", .help = "The matrix, as it was typed."},
    {.name = "script", .help = "With --cell: the shell commands that give a host the cell's tunings."},
    {.name = "host",
     .value = "HOST",
     .choices = CHOICES("server", "client"),
     .takes_others = true,
     .help = "With --script: whose tunings: server (the default), client, or a service."},
    {0},
};

static bool check_flags(const struct invocation *call, struct error *err)
{
    static const char *const apart[][2] = {{"trial", "cell"},  {"trial", "matrix"}, {"trial", "script"},
                                           {"matrix", "cell"}, {"matrix", "logs"},  {"matrix", "script"},
                                           {"script", "logs"}};
    for (size_t i = 0; i < COUNT_OF(apart); i++)
        if (flag_given(call, apart[i][0]) && flag_given(call, apart[i][1]))
            return error_input(err, "--%s and --%s ask for different things; give one", apart[i][0], apart[i][1]);
    return !flag_given(call, "host") || flag_given(call, "script") || error_input(err, "--host goes with --script");
}

/* Cells are typed as for `hold` and `profile`, whose reader needs only the names in a matrix. */
static bool read_cell(struct show *show, const char *typed, struct error *err)
{
    const struct store_run *run = &show->run;
    struct matrix names = {.factors = ARENA_NEW(show->arena, struct matrix_factor, run->factor_count),
                           .factor_count = run->factor_count};
    for (size_t i = 0; i < run->factor_count; i++) {
        const struct factor *stored = &run->factors[i];
        struct matrix_level *levels = ARENA_NEW(show->arena, struct matrix_level, stored->level_count);
        for (size_t level = 0; level < stored->level_count; level++)
            levels[level].name = stored->levels[level];
        names.factors[i] =
            (struct matrix_factor){.name = stored->name, .levels = levels, .level_count = stored->level_count};
    }
    struct cell cell;
    if (!cell_parse(&names, typed, &cell, err))
        return false;
    show->cell = cell_name(&names, &cell, show->arena);
    return true;
}

static bool show_matrix(struct show *show, struct error *err)
{
    const struct store_run *run = &show->run;
    if (!run->matrix_text)
        return error_input(err, "run %" PRId64 " was imported, so it has no matrix", run->id);
    if (!show->listing.json) {
        fputs(run->matrix_text, stdout);
        return true;
    }
    json_t *resolved = run->matrix_resolved ? json_loads(run->matrix_resolved, 0, NULL) : NULL;
    json_object_update_new(show->listing.json, json_pack("{sI ss so?}", "run", (json_int_t)run->id, "text",
                                                         run->matrix_text, "resolved", resolved));
    return true;
}

static bool show_view(const struct invocation *call, struct show *show, struct error *err)
{
    bool script = flag_given(call, "script");
    if (script && !flag_given(call, "cell") && show->run.factor_count)
        return error_input(err, "--script needs --cell, such as --cell %s=%s", show->run.factors[0].name,
                           show->run.factors[0].levels[show->run.factors[0].target]);
    const char *cell = flag_value(call, "cell", "");
    if ((script || flag_given(call, "cell")) &&
        !(source_resolve_cell(call, source_operand(call), &cell, err) && read_cell(show, cell, err)))
        return false;
    if (script)
        return show_script(show, flag_value(call, "host", "server"), err);
    if (flag_given(call, "matrix"))
        return show_matrix(show, err);
    if (show->trial)
        return show_trial(show, err);
    return flag_given(call, "logs") ? show_logs(show, err) : show_run(show, err);
}

static bool run(struct invocation *call, struct error *err)
{
    struct show show = {.arena = call->arena};
    const char *trial = flag_value(call, "trial", NULL);
    if (trial && (!units_parse_integer(trial, &show.trial) || show.trial < 1))
        return error_input(err, "--trial cannot be '%s'; give a trial's number, as `show --cell` lists them", trial);
    int64_t id;
    if (!check_flags(call, err) ||
        !origin_find_run(call->operand_count ? call->operands[0] : NULL, flag_db(call), &show.store, &id, err))
        return false;
    show.listing = listing_begin(call->arena, flag_json(call));
    bool ok = store_get_run(show.store, id, call->arena, &show.run, err) && show_view(call, &show, err);
    store_close(show.store);
    return listing_end(&show.listing, ok, err);
}

const struct command show_command = {
    .name = "show",
    .operands = "[RUN]",
    .most = 1,
    .summary = "Show one run's cells, failures, evidence and logs",
    .description =
        "Shows what is stored of a run, by default the latest: its cells, why trials failed, the evidence that each "
        "setting was in force, and its hosts and builds. RUN is a number, a label or a matrix's name, and may follow "
        "FILE.db and a colon.\n\n"
        "--cell with --script prints plain shell commands that give a host the tunings of any cell, measured or not.",
    .flags = {flags, db_flags, format_flags},
    .run = run,
};
