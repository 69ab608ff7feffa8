#include "experiments/builds/outcome.h"

#include "base/text.h"

const char *outcome_describe(struct arena *arena, const struct process_run *run)
{
    const char *words = text_last_words(arena, *run->errors ? run->errors : run->out);
    return arena_printf(arena, "%s%s%s", process_describe(arena, run->end), *words ? ": " : "", words);
}
