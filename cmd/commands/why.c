#include "experiments/report/findings/why.h"

#include "cmd/overrides.h"
#include "cmd/publishing.h"
#include "cmd/terminal.h"
#include "experiments/dataset/origin.h"

static const struct flag why_flags[] = {
    {.name = "cell",
     .value = "A=on,B=off",
     .help = "A cell to explain, baseline, or recommended. Give two to see what moved between them.",
     .repeatable = true},
    {.name = "change", .value = "FACTOR[=LEVEL]", .help = "What this change moves, over all of its comparisons."},
    {0},
};

static bool explain(const struct invocation *call, const struct source *source, struct error *err)
{
    struct writeup writeup = publishing_writeup(call, source);
    const char *change = flag_value(call, "change", NULL);
    struct dataset *all = NULL;
    struct why found;
    if ((change || writeup.cell_count == 2) &&
        (!origin_dataset_of_all(source->origin, &all, err) || !overrides_apply(call, &all, err)))
        return false;
    if (!why_find(&writeup, change, all, &found, err))
        return false;
    if (flag_json(call))
        return terminal_json(why_json(&found), err);
    struct screen screen = source_screen(call);
    why_print(&screen, &found);
    return true;
}

static bool why(struct invocation *call, struct error *err)
{
    size_t cells;
    flag_values(call, "cell", &cells);
    if (cells && flag_given(call, "change"))
        return error_input(err, "--cell and --change do not go together; keep one");
    if (cells > 2)
        return error_input(err, "--cell is given %zu times; give one cell, or two to compare", cells);
    struct source source;
    if (!source_open_with_trials(call, &source, err))
        return false;
    bool ok = explain(call, &source, err);
    source_close(&source);
    return ok;
}

const struct command why_command = {
    .name = "why",
    .operands = "[SOURCE]",
    .most = 1,
    .summary = "Say what limits each cell, and what a change moves",
    .description = "Names each cell's limit from the counters of its hosts, with the evidence, and says which changes "
                   "move it. For two cells or a change, it lists the metrics that surely moved, the largest first, and "
                   "the functions too if both sides have profiles.\n\n" SOURCE_HELP,
    .flags = {why_flags, source_flags, db_flags, markdown_format_flags},
    .run = why,
};
