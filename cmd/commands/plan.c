#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "cmd/cloud.h"
#include "cmd/designs.h"
#include "cmd/experiment.h"
#include "cmd/help.h"
#include "cmd/plan_warnings.h"
#include "cmd/source.h"
#include "cmd/terminal.h"
#include "experiments/report/findings/words.h"
#include "remote/testbeds/testbed.h"

enum {
    MAX_LEVELS_SHOWN = 8
};

static void print_table(struct table table)
{
    putchar('\n');
    table_print(&table, stdout, terminal_style());
}

static const char *describe_budget(const struct design_option *chosen, struct arena *arena)
{
    const struct plan *plan = chosen->plan;
    const struct dataset *data = plan_dataset(plan->matrix, arena);
    size_t trials = chosen->estimate.trials, contexts = choice_context_count(data);
    size_t least = choice_least_budget(plan->goal, data);
    struct buffer text = {0};
    if (plan->matrix->budget.trials)
        buffer_printf(&text, "a budget of %s.", words_count(arena, trials, "trial"));
    else
        buffer_printf(&text, "a budget of %s, for %s%s.", units_duration(plan->matrix->budget.seconds).text,
                      trials ? "at most " : "", trials ? words_count(arena, trials, "trial") : "as many trials as fit");
    if (plan->goal == CHOICE_SEARCH)
        buffer_printf(
            &text, " The search looks for the best cell, and its last %s measure that and the baseline afresh.",
            trials ? words_count(arena, contexts * choice_confirming_trials(trials / contexts), "trial") : "trials");
    else
        buffer_add_text(&text, " It should give each change's effect, the pairs that matter and order-free credit, and "
                               "stops early if no verdict is left open.");
    buffer_printf(&text, " These factors need %zu trials or more, and %s about %zu.", least,
                  plan->goal == CHOICE_SEARCH ? "the best cell is usually found within"
                                              : "the large effects and pairs are usually settled within",
                  choice_ample_budget(plan->goal, data));
    return buffer_finish(&text, arena);
}

static void print_summary(const struct design_option *chosen, struct arena *arena)
{
    const struct matrix *matrix = chosen->plan->matrix;
    const struct estimate *estimate = &chosen->estimate;
    bool auto_rounds = matrix->auto_rounds && !chosen->plan->goal;
    const char *up_to = auto_rounds ? "up to " : "";
    struct buffer text = {0};
    if (chosen->plan->goal)
        buffer_printf(&text, "%s: %s\n", matrix->name, describe_budget(chosen, arena));
    else
        buffer_printf(
            &text, "%s: %s in %s%s, %s%s.\n", matrix->name, words_count(arena, chosen->plan->cell_count, "cell"), up_to,
            words_count(arena, matrix->rounds, "round"), up_to, words_count(arena, estimate->trials, "trial"));
    buffer_printf(&text, "Test bed: %s", testbed_outline(matrix->testbeds[0]).kind);
    if (estimate->testbeds > 1)
        buffer_printf(&text, "; %zu of them share the rounds", estimate->testbeds);
    if (isnan(estimate->seconds))
        buffer_add_text(&text, ". The time is unknown, as the load runs for as long as it takes.");
    else if (chosen->plan->goal && !matrix->budget.trials)
        buffer_add_text(&text, ". The budget covers builds and starting the server too, which leave fewer trials.");
    else
        buffer_printf(&text, ". Time: %s%s, not counting builds or starting the server.", *up_to ? up_to : "about ",
                      design_option_time(chosen, arena));
    if (estimate->boots)
        buffer_printf(&text, "\nThere are %s%s, reckoned at %s each.", up_to,
                      words_count(arena, estimate->boots, "boot"), units_duration(ESTIMATE_BOOT_S).text);
    if (auto_rounds)
        buffer_add_text(&text, "\nThe run stops after 5, 10 or 20 rounds, as soon as no verdict is undecided.");
    const char *bill = bill_of(chosen->plan, BILL_ROUNDS, arena).text;
    if (bill)
        buffer_printf(&text, "\n%s", bill);
    if (matrix->held_count)
        buffer_printf(&text, "\nHeld: %s.", text_join(arena, matrix->held, matrix->held_count, ", "));
    if (matrix->set_count)
        buffer_printf(&text, "\nSet: %s.", text_join(arena, matrix->sets, matrix->set_count, ", "));
    help_wrap(stdout, buffer_finish(&text, arena), 0);
}

static const char *list_levels(const struct matrix_factor *factor, struct arena *arena)
{
    struct buffer list = {0};
    for (size_t i = 0; i < factor->level_count && i < MAX_LEVELS_SHOWN; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", factor->levels[i].name);
    if (factor->level_count > MAX_LEVELS_SHOWN)
        buffer_printf(&list, " and %zu more", factor->level_count - MAX_LEVELS_SHOWN);
    return buffer_finish(&list, arena);
}

static struct table factor_table(const struct plan *plan, struct arena *arena)
{
    struct table table = {.arena = arena};
    table_column(&table, TABLE_TEXT, NULL, "Factor");
    table_column(&table, TABLE_PROSE, NULL, "Levels");
    table_column(&table, TABLE_PROSE, NULL, "About");
    for (size_t i = 0; i < plan->matrix->factor_count; i++) {
        const struct matrix_factor *factor = &plan->matrix->factors[i];
        table_printf(&table, "%s%s%s", factor->name, factor->context ? " (context)" : "",
                     plan->reboot_factors & FACTOR_BIT(i) ? " (reboot)" : "");
        table_text(&table, list_levels(factor, arena));
        table_text(&table, factor->about);
    }
    return table;
}

static void print_text(const struct designs *designs, struct arena *arena)
{
    const struct plan *plan = designs->items[0].plan;
    print_summary(&designs->items[0], arena);
    struct plan_warnings warnings = plan_warnings_of(&designs->items[0], arena);
    for (size_t i = 0; i < warnings.count; i++)
        help_wrap(stdout, arena_printf(arena, "Warning: %s", warnings.items[i].text), 0);
    if (plan->matrix->factor_count > 0)
        print_table(factor_table(plan, arena));
    print_table(designs_cost_table(designs, arena));
    if (designs->factor_count > 1 && !plan->goal)
        print_table(designs_answer_table(designs, arena));
}

static json_t *factor_json(const struct plan *plan, size_t index)
{
    const struct matrix_factor *factor = &plan->matrix->factors[index];
    json_t *levels = json_array();
    for (size_t i = 0; i < factor->level_count; i++)
        json_array_append_new(levels, json_string(factor->levels[i].name));
    return json_pack("{s:s, s:s?, s:o, s:s, s:f, s:b, s:b}", "name", factor->name, "about", factor->about, "levels",
                     levels, "target", factor->levels[factor->target].name, "cost", factor->cost, "context",
                     factor->context, "reboot", (plan->reboot_factors & FACTOR_BIT(index)) != 0);
}

/* null if nothing is launched. */
static json_t *bill_json(const struct plan *plan, struct arena *arena)
{
    struct bill bill = bill_of(plan, BILL_ROUNDS, arena);
    if (bill.instances == 0)
        return json_null();
    return json_pack("{s:I, s:o?, s:f}", "instances", (json_int_t)bill.instances, "instance_hours",
                     json_real(bill.instance_hours), "most_instance_hours", bill.most_hours);
}

/* null for a design whose cells are fixed. */
static json_t *budget_json(const struct plan *plan, struct arena *arena)
{
    if (!plan->goal)
        return json_null();
    const struct dataset *data = plan_dataset(plan->matrix, arena);
    return json_pack("{s:I, s:I}", "least_trials", (json_int_t)choice_least_budget(plan->goal, data), "ample_trials",
                     (json_int_t)choice_ample_budget(plan->goal, data));
}

static json_t *warnings_json(const struct design_option *chosen, struct arena *arena)
{
    struct plan_warnings warnings = plan_warnings_of(chosen, arena);
    json_t *list = json_array();
    for (size_t i = 0; i < warnings.count; i++)
        json_array_append_new(list,
                              json_pack("{s:s, s:s}", "code", warnings.items[i].code, "text", warnings.items[i].text));
    return list;
}

static bool print_json(const struct designs *designs, struct arena *arena, struct error *err)
{
    const struct plan *plan = designs->items[0].plan;
    const struct matrix *matrix = plan->matrix;
    json_t *factors = json_array(), *held = json_array(), *options = json_array();
    for (size_t i = 0; i < matrix->factor_count; i++)
        json_array_append_new(factors, factor_json(plan, i));
    for (size_t i = 0; i < matrix->held_count; i++)
        json_array_append_new(held, json_string(matrix->held[i]));
    for (size_t i = 0; i < designs->count; i++)
        json_array_append_new(options, design_option_json(&designs->items[i]));
    json_t *result = json_pack("{s:s, s:I, s:b, s:s, s:I}", "name", matrix->name, "rounds", (json_int_t)matrix->rounds,
                               "auto_rounds", matrix->auto_rounds, "testbed", testbed_outline(matrix->testbeds[0]).kind,
                               "testbeds", (json_int_t)designs->items[0].estimate.testbeds);
    json_object_update_new(result, design_option_json(&designs->items[0]));
    json_object_update_new(result, json_pack("{s:o, s:o, s:o}", "factors", factors, "held", held, "designs", options));
    json_object_update_new(result, json_pack("{s:o, s:b}", "warnings", warnings_json(&designs->items[0], arena),
                                             "better_guessed", plan_guesses_direction(matrix)));
    json_object_set_new(result, "budget", budget_json(plan, arena));
    json_object_set_new(result, "ec2", bill_json(plan, arena));
    return terminal_json(result, err);
}

/* Written as it goes, since there may be a million. */
static void print_cells(const struct plan *plan, bool json)
{
    fputs(json ? "[\n" : "", stdout);
    struct buffer line = {0};
    for (size_t i = 0; i < plan->cell_count; i++) {
        struct arena scratch = {0};
        struct cell cell = plan_cell(plan, i);
        const char *name = cell_name(plan->matrix, &cell, &scratch);
        if (json) {
            buffer_truncate(&line, 0);
            node_write(&line, &(struct node){.text = name}, false);
            printf("  %s%s\n", line.data, i + 1 < plan->cell_count ? "," : "");
        } else {
            puts(name);
        }
        arena_release(&scratch);
    }
    buffer_release(&line);
    fputs(json ? "]\n" : "", stdout);
}

/* JSON in either format, since that is YAML too. */
static bool print_settings(const struct invocation *call, const struct plan *plan, struct error *err)
{
    struct cell cell;
    const char *typed = flag_value(call, "cell", "");
    if (!source_resolve_cell(call, plan->matrix->name, &typed, err))
        return false;
    if (!cell_parse(plan->matrix, typed, &cell, err))
        return error_wrap(err, "--cell");
    if (plan->goal ? matrix_excludes(plan->matrix, &cell) != NULL : !plan_find(plan, &cell, NULL))
        terminal_warn("this cell is not in the plan");
    struct buffer text = {0};
    node_write(&text, matrix_resolve(plan->matrix, &cell, call->arena), false);
    return terminal_json(json_loads(buffer_finish(&text, call->arena), 0, NULL), err);
}

static bool run_plan(struct invocation *call, struct error *err)
{
    if (flag_given(call, "cell") && flag_given(call, "cells"))
        return error_input(err, "--cell shows one cell, and --cells names them all; give one of the two");
    const struct plan *plan;
    if (!experiment_load(call, &plan, err))
        return false;
    if (flag_given(call, "cell"))
        return print_settings(call, plan, err);
    if (flag_given(call, "cells") && plan->goal)
        return error_input(
            err, "`design: %s` chooses its cells as it runs, so there are none to name yet; leave out --cells",
            plan->design);
    if (flag_given(call, "cells")) {
        print_cells(plan, flag_json(call));
        return true;
    }
    struct designs designs = designs_gather(plan, call->arena);
    if (flag_json(call))
        return print_json(&designs, call->arena, err);
    print_text(&designs, call->arena);
    return true;
}

static const struct flag plan_flags[] = {
    {.name = "cells", .help = "Only name the planned cells."},
    {.name = "cell",
     .value = "CELL",
     .help =
         "Only print the settings of one cell, such as a=on,b=off or recommended, with its patches applied, as JSON."},
    {0},
};

const struct command plan_command = {
    .name = "plan",
    .operands = "MATRIX",
    .least = 1,
    .most = 1,
    .summary = "Check a matrix, and show what it costs and what it can answer",
    .description = "Reports every mistake in a matrix, or else counts its cells, trials, builds and boots and reckons "
                   "its time. The other designs are set beside the chosen one, each with what it can and cannot "
                   "answer. No host is touched.",
    .flags = {experiment_flags, plan_flags, db_flags, format_flags},
    .run = run_plan,
};
