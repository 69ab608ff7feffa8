#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/terminal.h"
#include "store/merge.h"

static const struct flag flags[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "The database to merge into; perfexp.db by default."},
    {0},
};

static json_t *numbers_json(struct merge_numbers numbers)
{
    json_t *list = json_array();
    for (size_t i = 0; i < numbers.count; i++)
        json_array_append_new(list, json_integer((json_int_t)numbers.items[i]));
    return list;
}

static bool print_json(const struct merge_result *result, struct error *err)
{
    return terminal_json(
        json_pack("{sI sb sI sI sI sI sI so so so}", "run", (json_int_t)result->run, "finished", result->finished,
                  "shards", (json_int_t)result->shards, "rounds", (json_int_t)result->rounds, "trials",
                  (json_int_t)result->totals.trials, "failed", (json_int_t)result->totals.failed, "copied",
                  (json_int_t)result->copied, "missing_shards", numbers_json(result->missing_shards), "missing_rounds",
                  numbers_json(result->missing_rounds), "partial_rounds", numbers_json(result->partial_rounds)),
        err);
}

/* "Missing rounds: 2, 5-8" */
static void print_numbers(const char *what, struct merge_numbers numbers)
{
    if (!numbers.count)
        return;
    printf("%s%s:", what, text_plural(numbers.count));
    for (size_t first = 0, last; first < numbers.count; first = last + 1) {
        for (last = first; last + 1 < numbers.count && numbers.items[last + 1] == numbers.items[last] + 1;)
            last++;
        printf("%s %zu", first ? "," : "", numbers.items[first]);
        if (last > first)
            printf("-%zu", numbers.items[last]);
    }
    putchar('\n');
}

static void print_text(const char *output, const struct merge_result *result)
{
    size_t whole = result->rounds - result->missing_rounds.count - result->partial_rounds.count;
    printf("Run %" PRId64 " of %s has %zu of %zu shard%s, %zu of %zu round%s and %s trial%s (%s copied now).\n",
           result->run, output, result->shards - result->missing_shards.count, result->shards,
           text_plural(result->shards), whole, result->rounds, text_plural(result->rounds),
           units_grouped((int64_t)result->totals.trials).text, text_plural(result->totals.trials),
           units_grouped((int64_t)result->copied).text);
    print_numbers("Missing shard", result->missing_shards);
    print_numbers("Missing round", result->missing_rounds);
    print_numbers("Unfinished round", result->partial_rounds);
    if (!result->finished)
        puts("Run or resume their shards, then merge again.");
}

static bool merge(struct invocation *call, struct error *err)
{
    const char *output = flag_value(call, "output", flag_db(call));
    struct merge_result result;
    if (!store_merge(output, (const char *const *)call->operands, call->operand_count, call->arena, &result, err))
        return false;
    if (flag_json(call))
        return print_json(&result, err);
    print_text(output, &result);
    return true;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "SHARD.db...",
    .least = 1,
    .most = SIZE_MAX,
    .summary = "Make one run of the shards of a run",
    .description =
        "Copies the trials of the files that `run --shard` wrote into one run, and says which rounds are still "
        "missing. It is harmless to repeat: only shards that are new, or have gone on, are copied. Shards of "
        "another matrix are refused, and then nothing is written.",
    .flags = {flags, format_flags},
    .run = merge,
};
