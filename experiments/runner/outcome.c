#include "experiments/runner/outcome.h"

#include "remote/ssh/child.h"

const char *outcome_describe(struct arena *arena, const struct process_run *run)
{
    struct buffer output = {0};
    buffer_add_text(&output, *run->errors ? run->errors : run->out);
    const char *words = child_last_words(arena, &output);
    buffer_release(&output);
    return arena_printf(arena, "%s%s%s", process_describe(arena, run->end), *words ? ": " : "", words);
}
