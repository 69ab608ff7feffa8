#include "cmd/source.h"
#include "cmd/terminal.h"
#include "experiments/report/findings/json.h"

static const struct flag orderings_flags[] = {
    {.name = "order",
     .value = "A,B,C",
     .help = "Also show this order. Factors that it leaves out follow in declared order.",
     .repeatable = true},
    {0},
};

static bool print_orderings(const struct invocation *call, const struct source *source, struct error *err)
{
    struct writeup writeup = {.arena = call->arena, .analyses = &source->analyses, .record = source->record};
    writeup.orders = flag_values(call, "order", &writeup.order_count);
    struct screen screen = source_screen(call);
    json_t *json = NULL;
    if (!(flag_json(call) ? orderings_json(&writeup, &json, err) : orderings_print(&screen, &writeup, err)))
        return error_wrap(err, "--order");
    return !json || terminal_json(json, err);
}

static bool orderings(struct invocation *call, struct error *err)
{
    struct source source;
    if (!source_open_with_trials(call, &source, err))
        return false;
    bool ok = print_orderings(call, &source, err);
    source_close(&source);
    return ok;
}

const struct command orderings_command = {
    .name = "orderings",
    .operands = "[SOURCE]",
    .most = 1,
    .summary = "Set orders of the changes side by side, with the best and the worst",
    .description = "Shows the declared, best and worst orders as ladders, with each step's value and gain. Every order "
                   "ends at the same place; the best collects the gain soonest for the effort. Also shows how far each "
                   "change's gain moves with its place, and which neighbours could swap.\n\n" SOURCE_HELP,
    .flags = {orderings_flags, source_flags, db_flags, format_flags},
    .run = orderings,
};
