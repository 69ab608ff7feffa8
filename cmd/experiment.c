#include "cmd/experiment.h"

#include "base/text.h"
#include "cmd/terminal.h"
#include "remote/testbeds/testbed.h"

const struct flag experiment_flags[] = {
    {.name = "set",
     .value = "KEY=VALUE",
     .help = "Replace one key of the matrix, as in load.duration=5s or rounds=10.",
     .repeatable = true},
    {.name = "without",
     .value = "FACTOR[=LEVEL]",
     .help = "Hold a factor at its baseline, or leave one of its levels out.",
     .repeatable = true},
    {.name = "only", .value = "A,B", .help = "Vary these factors, and hold all the others at their baselines."},
    {.name = "testbed",
     .value = "TESTBED",
     .help = "Use these hosts in place of the matrix's: lab, vm, a test bed file, or a mapping in braces. Several "
             "test beds share the rounds.",
     .repeatable = true},
    {0},
};

/* Prints the problems, if there are any. */
static bool conclude(struct problems *problems, struct error *err)
{
    if (problems->count == 0)
        return true;
    terminal_note("%s", text_trim(arena_text(problems->arena, problems_text(problems))));
    return error_input(err, "%s", "");
}

bool experiment_load(const struct invocation *call, const struct plan **plan, struct error *err)
{
    return experiment_load_with(call, (const char *const[]){NULL}, NULL, plan, err);
}

bool experiment_load_with(const struct invocation *call, const char *const *sets, const char *added,
                          const struct plan **plan, struct error *err)
{
    struct matrix_request request = validate_rows();
    request.path = call->operands[0];
    const char **all = NULL;
    for (const char **given = flag_values(call, "set", &(size_t){0}); *given; given++)
        *ARENA_PUSH(call->arena, all, request.set_count) = *given;
    for (; *sets; sets++)
        *ARENA_PUSH(call->arena, all, request.set_count) = *sets;
    request.sets = all;
    request.withouts = flag_values(call, "without", &request.without_count);
    request.only = flag_value(call, "only", NULL);
    if (request.only && added)
        request.only = arena_printf(call->arena, "%s,%s", request.only, added);
    request.testbeds = flag_values(call, "testbed", &request.testbed_count);

    struct problems problems = {.arena = call->arena};
    const struct matrix *matrix = matrix_read(&request, &problems);
    struct plan *made = matrix ? plan_make(matrix, matrix->design, &problems) : NULL;
    if (made)
        validate_plan(made, &problems);
    *plan = made;
    return conclude(&problems, err);
}

bool experiment_load_testbeds(const struct invocation *call, const char *path, const struct node ***testbeds,
                              size_t *count, struct error *err)
{
    const char **values = flag_values(call, "testbed", count);
    if (*count == 0)
        values[(*count)++] = path;
    struct problems problems = {.arena = call->arena};
    *testbeds = ARENA_NEW(call->arena, const struct node *, *count);
    for (size_t i = 0; i < *count; i++) {
        (*testbeds)[i] = matrix_read_testbed(values[i], &testbed_schema, &problems);
        if ((*testbeds)[i])
            testbed_check((*testbeds)[i], &problems);
    }
    return conclude(&problems, err);
}
