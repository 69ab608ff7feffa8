#include "cmd/manual/manual.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cmd/experiment.h"
#include "experiments/studies/studies.h"
#include "remote/tunings/tuning.h"

static const struct page {
    const char *name;
    void (*write)(FILE *out, const struct manual *manual);
} pages[] = {
    {"perfexp.1", manual_write_commands}, {"perfexp-matrix.5", manual_write_matrix},
    {"bash", manual_write_bash},          {"zsh", manual_write_zsh},
    {"fish", manual_write_fish},          {"schema", manual_write_schema},
};

/* By the name that help gives the operand. */
static const char *operand_words(const char *operands, struct arena *arena)
{
    const char **words = NULL;
    size_t count = 0, study_count = 0;
    const struct study *studies = strstr(operands, "STUDY") ? studies_all(arena, &study_count) : NULL;
    for (size_t i = 0; i < study_count; i++)
        *ARENA_PUSH(arena, words, count) = studies[i].name;
    for (const struct schema *kind = tuning_rows(); strstr(operands, "KIND") && kind->name; kind++)
        *ARENA_PUSH(arena, words, count) = kind->name;
    for (size_t i = 0; strstr(operands, "PAGE") && i < COUNT_OF(pages); i++)
        *ARENA_PUSH(arena, words, count) = pages[i].name;
    return count ? text_join(arena, words, count, " ") : NULL;
}

static struct manual_entry describe_command(const struct command *command, struct arena *arena)
{
    struct manual_entry entry = {.command = command, .words = operand_words(command->operands, arena)};
    entry.takes_files = command->most > 0 && !entry.words;
    entry.flags = command_flags(command, arena, &entry.flag_count);
    return entry;
}

static struct manual gather(struct arena *arena)
{
    const struct matrix_request rows = validate_rows();
    struct manual manual = {.arena = arena, .matrix = matrix_schema(&rows, arena)};
    for (size_t i = 0; commands[i]; i++)
        *ARENA_PUSH(arena, manual.commands, manual.command_count) = describe_command(commands[i], arena);
    return manual;
}

static bool run_manual(struct invocation *call, struct error *err)
{
    const struct page *page = pages;
    while (page < pages + COUNT_OF(pages) && !text_equal(page->name, call->operands[0]))
        page++;
    if (page == pages + COUNT_OF(pages))
        return error_input(err, "there is no page '%s'; choose from: %s", call->operands[0],
                           operand_words("PAGE", call->arena));
    struct output output;
    if (!output_open(&output, flag_value(call, "output", NULL), err))
        return false;
    const struct manual manual = gather(call->arena);
    page->write(output.stream, &manual);
    return output_commit(&output, err);
}

static const struct flag manual_flags[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "Write to this file (default: standard output)."},
    {0},
};

const struct command manual_command = {
    .name = "manual",
    .operands = "PAGE",
    .least = 1,
    .most = 1,
    .summary = "Print a man page, shell completions, or the JSON Schema of matrices",
    .description = "PAGE is perfexp.1 or perfexp-matrix.5 for a man page; bash, zsh or fish for that shell's "
                   "completions; or schema for the JSON Schema with which editors check a matrix.\n\n"
                   "To read a page without installing it: perfexp manual perfexp-matrix.5 | man -l -",
    .flags = {manual_flags},
    .run = run_manual,
};
