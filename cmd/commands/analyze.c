#include "cmd/source.h"

static const struct flag analyze_flags[] = {
    {.name = "gate",
     .value = "FACTOR",
     .help = "Exit with status 3 if a level of FACTOR is worse than its baseline by more than the margin.",
     .repeatable = true},
    {0},
};

static bool print_and_gate(const struct invocation *call, const struct analyses *analyses, struct error *err)
{
    size_t count;
    const char **names = flag_values(call, "gate", &count);
    size_t *factors = ARENA_NEW(call->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        if (!comparison_find_gate(analyses, names[i], &factors[i], err))
            return error_wrap(err, "--gate");
    return source_print(call->arena, analyses, flag_json(call), err) && comparison_gate(analyses, factors, count, err);
}

static bool analyze(struct invocation *call, struct error *err)
{
    struct source source;
    if (!source_open_with_trials(call, &source, err))
        return false;
    bool ok = print_and_gate(call, &source.analyses, err);
    source_close(&source);
    return ok;
}

const struct command analyze_command = {
    .name = "analyze",
    .operands = "[SOURCE]",
    .most = 1,
    .summary = "Say what to use, when each change pays, and why",
    .description = "Recommends a cell, and says what each change gives, under which conditions, and why changes "
                   "reinforce or overlap each other. Tables give each change's gain made first and made last, and its "
                   "credit over all orders. What the trials cannot tell is named, with the rounds or the design that "
                   "would tell.\n\n" SOURCE_HELP,
    .flags = {source_flags, analyze_flags, db_flags, format_flags},
    .run = analyze,
};
