#include "cmd/reproduction.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "cmd/cloud.h"
#include "cmd/experiment.h"
#include "cmd/source.h"
#include "experiments/record/redactor.h"

/* Undoes buffer_add_quoted, and ends with NULL. Unlike a shell it expands nothing: the line may be from anyone's file.
 */
static char **words_of(struct arena *arena, const char *line, size_t *count)
{
    char **words = NULL;
    for (const char *at = line; *at; at += *at == ' ') {
        struct buffer word = {0};
        for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
            if (*at == '\'') {
                quoted = !quoted;
                continue;
            }
            at += !quoted && *at == '\\' && at[1];
            buffer_add_char(&word, *at);
        }
        *ARENA_PUSH(arena, words, *count) = buffer_finish(&word, arena);
    }
    *ARENA_PUSH(arena, words, *count) = NULL;
    --*count;
    return words;
}

/* The command that made a run of a matrix. False for any other record. */
static bool parse_maker(const struct record *record, struct invocation *maker)
{
    size_t count = 0;
    char **words = words_of(maker->arena, record->command && record->matrix_text ? record->command : "", &count);
    return count > 2 && invocation_parse(maker, (int)count, words, &(struct error){0}) && maker->operand_count &&
           (text_equal(maker->command->name, "run") || text_equal(maker->command->name, "profile"));
}

static bool is_among(const struct flag *flag, const struct flag *table)
{
    while (table->name && table != flag)
        table++;
    return table->name != NULL;
}

/* Those of the call's flags that are of TABLE, or with no TABLE that are neither the source's nor --db. Each follows
 * a space. */
static const char *flags_of(const struct invocation *call, const struct flag *table, struct redactor *redactor)
{
    struct buffer text = {0};
    for (const struct given_flag *given = call->given; given < call->given + call->given_count; given++) {
        const struct flag *flag = given->flag;
        if (table ? !is_among(flag, table) : is_among(flag, source_flags) || is_among(flag, db_flags))
            continue;
        if (flag->letter)
            buffer_printf(&text, " -%c", flag->letter);
        else
            buffer_printf(&text, " --%s", flag->name);
        if (flag->value)
            buffer_printf(&text, " %s", shell_quote(call->arena, redact(redactor, given->value)));
    }
    return buffer_finish(&text, call->arena);
}

/* By its number, since "the latest" and a label may come to mean another. */
static const char *source_word(const struct invocation *call, const struct record *record)
{
    const struct invocation unflagged = {0};
    if (!record->run)
        return text_equal(source_operand(call), "-") ? "-" : shell_quote(call->arena, record->path);
    if (text_equal(record->path, flag_db(&unflagged)))
        return arena_printf(call->arena, "%" PRId64, record->run);
    return shell_quote(call->arena, arena_printf(call->arena, "%s:%" PRId64, record->path, record->run));
}

struct writeup_commands reproduction_commands(const struct invocation *call, const struct record *record)
{
    struct arena *arena = call->arena;
    const char *analysis = flags_of(call, source_flags, record->redactor),
               *own = flags_of(call, NULL, record->redactor);
    struct writeup_commands lines = {
        .source = arena_printf(arena, "%s%s", source_word(call, record), analysis),
        .measure = record->command,
    };
    lines.again = arena_printf(arena, "perfexp %s %s%s", call->command->name, lines.source, own);
    struct invocation maker = {.arena = arena};
    if (!parse_maker(record, &maker))
        return lines;
    const char *db = record->shards && !flag_given(&maker, "db")
                         ? arena_printf(arena, " --db %s", shell_quote(arena, record->path))
                         : flags_of(&maker, db_flags, NULL);
    const char *matrix =
        arena_printf(arena, "%s%s%s%s", shell_quote(arena, maker.operands[0]), flags_of(&maker, experiment_flags, NULL),
                     flags_of(&maker, cloud_flags, NULL), db);
    if (!text_equal(maker.command->name, "run") || flag_given(&maker, "pilot"))
        lines.measure = record->trial_count ? arena_printf(arena, "perfexp run %s", matrix) : NULL;
    lines.profile = arena_printf(arena, "perfexp profile %s", matrix);
    lines.profiles_ladder = flag_given(&maker, "profile");
    lines.of_latest = arena_printf(arena, "perfexp %s%s%s%s", call->command->name, db, analysis, own);
    return lines;
}
