#include "experiments/inspect/check.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cmd/cloud.h"
#include "cmd/experiment.h"
#include "cmd/terminal.h"

#include <string.h>

static const struct {
    const char *word, *label, *colour;
} verdicts[] = {
    [CHECK_PASSED] = {"ok", "ok", "32"},
    [CHECK_WARNED] = {"warning", "warn", "33"},
    [CHECK_FAILED] = {"failed", "FAIL", "31"},
};

struct check_output {
    struct arena *arena;
    json_t *items; /* NULL for text, which is printed as it comes */
    size_t obstacles;
    const char **withouts;
    size_t without_count;
};

static void on_status(void *context, const char *text)
{
    (void)context;
    terminal_note("%s", text);
}

static void print_item(const struct check_item *item)
{
    if (terminal_styled(stdout))
        printf("\033[%sm%-4s\033[0m", verdicts[item->verdict].colour, verdicts[item->verdict].label);
    else
        printf("%-4s", verdicts[item->verdict].label);
    /* Not wrapped, since a cure is a command to copy. */
    printf("  %-14s  %s\n", item->subject, item->text);
    fflush(stdout);
}

static void on_item(void *context, const struct check_item *item)
{
    struct check_output *output = context;
    output->obstacles += item->verdict == CHECK_FAILED;
    const char *latest = output->without_count ? output->withouts[output->without_count - 1] : NULL;
    if (item->without && !text_equal(item->without, latest))
        *ARENA_PUSH(output->arena, output->withouts, output->without_count) = arena_text(output->arena, item->without);
    if (!output->items) {
        print_item(item);
        return;
    }
    json_array_append_new(output->items,
                          json_pack("{ss ss ss ss?}", "status", verdicts[item->verdict].word, "subject", item->subject,
                                    "text", utf8_repaired(output->arena, item->text, strlen(item->text)), "without",
                                    item->without));
}

static bool conclude(const struct invocation *call, const struct check_output *output, struct error *err)
{
    if (output->obstacles == 0) {
        if (!flag_json(call))
            puts("\nNothing stands in the way of a run.");
        return true;
    }
    error_set(err, "%zu obstacle%s", output->obstacles, text_plural(output->obstacles));
    struct buffer words = {0};
    for (size_t i = 0; i < output->without_count; i++)
        buffer_printf(&words, " --without %s", shell_quote(call->arena, output->withouts[i]));
    if (words.length)
        error_cure(err, "to leave out the levels that these hosts cannot have, add%s",
                   buffer_finish(&words, call->arena));
    return false;
}

static bool run(struct invocation *call, struct error *err)
{
    const struct plan *plan;
    if (!experiment_load(call, &plan, err) || !cloud_begin(call, plan, BILL_EACH, err))
        return false;
    struct check_output output = {.arena = call->arena, .items = flag_json(call) ? json_array() : NULL};
    interrupt_catch();
    bool checked = check_experiment(plan, &(struct check_listener){on_status, on_item, &output}, err);
    if (!cloud_end(call, checked, err)) {
        json_decref(output.items);
        return false;
    }
    if (output.items && !terminal_json(json_pack("{sb so}", "ok", output.obstacles == 0, "checks", output.items), err))
        return false;
    return conclude(call, &output, err);
}

const struct command check_command = {
    .name = "check",
    .operands = "MATRIX",
    .least = 1,
    .most = 1,
    .summary = "Find all that would stop a run on these hosts",
    .description = "Reaches the hosts, checks their zone, network and tools, makes the builds, applies and undoes each "
                   "level once, and runs one short trial. Each obstacle is named with its cure. Nothing is stored.",
    .flags = {cloud_flags, experiment_flags, format_flags},
    .run = run,
};
