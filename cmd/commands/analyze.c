#include "cmd/source.h"
#include "experiments/report/findings/gate.h"

static const struct flag analyze_flags[] = {
    {.name = "gate",
     .value = "FACTOR",
     .help = "Exit with status 3 if a level of FACTOR is worse than its baseline by more than the margin, on average "
             "or under some condition, or makes trials fail.",
     .repeatable = true},
    {0},
};

static bool print_and_gate(const struct invocation *call, struct analyses analyses, struct error *err)
{
    size_t count;
    const char **names = flag_values(call, "gate", &count);
    if (!count)
        return source_print(call, &analyses, err);
    struct gate gate;
    if (!gate_judge(&analyses, names, count, &gate, err))
        return error_wrap(err, "--gate");
    gate.strict = flag_given(call, "strict");
    analyses.gate = &gate;
    return source_print(call, &analyses, err) && (gate.verdict == GATE_FAILED || gate_check_evidence(&gate, err)) &&
           gate_conclude(gate_words_of(call->arena, &gate), err);
}

static bool analyze(struct invocation *call, struct error *err)
{
    if (flag_given(call, "strict") && !flag_given(call, "gate"))
        return error_input(err, "--strict makes a gate stricter; give --gate FACTOR too");
    struct source source;
    if (!source_open_with_trials(call, &source, err))
        return false;
    bool ok = print_and_gate(call, source.analyses, err);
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
    .flags = {source_flags, analyze_flags, strict_flags, db_flags, markdown_format_flags},
    .run = analyze,
};
