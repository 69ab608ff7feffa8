#include "experiments/report/page/recipe.h"

#include "base/text.h"
#include "base/word_list.h"

/* Whether they are just what `run --profile` takes. */
static bool are_of_ladder(const struct record *record, const struct profiles *profiles)
{
    size_t rungs = 1;
    for (size_t f = 0; f < record->factor_count; f++)
        rungs += !record->factors[f].context && record->factors[f].level_count > 1;
    for (size_t i = 0; i < profiles->count; i++)
        if (profiles->items[i].trials > 1 || !text_equal(profiles->items[i].service, "server"))
            return false;
    return profiles->count == rungs;
}

/* One command for the cells that were sampled equally often. */
static void add_profiling(const struct writeup *writeup, const struct profiles *profiles, struct word_list *lines)
{
    struct arena *arena = writeup->arena;
    bool *listed = ARENA_NEW(arena, bool, profiles->count);
    for (size_t first = 0; first < profiles->count; first++) {
        const struct profile *model = &profiles->items[first];
        struct buffer line = {0};
        if (listed[first])
            continue;
        for (size_t i = first; i < profiles->count; i++) {
            if (profiles->items[i].trials != model->trials)
                continue;
            listed[i] = true;
            buffer_printf(&line, " --cell %s", shell_quote(arena, profiles->items[i].name));
        }
        if (model->trials > 1)
            buffer_printf(&line, " --repeats %zu", model->trials);
        if (!text_equal(model->service, "server"))
            buffer_printf(&line, " --host %s", shell_quote(arena, model->service));
        words_add(arena, lines, "%s%s", writeup->commands.profile, buffer_finish(&line, arena));
    }
}

void recipe_add_to(struct document *document, const struct document_format *format, const struct writeup *writeup,
                   const struct profiles *profiles)
{
    struct arena *arena = writeup->arena;
    const struct record *record = writeup->record;
    const struct writeup_commands *commands = &writeup->commands;
    struct word_list lines = {0};
    format->section(document, "To reproduce it");
    if (record->matrix_text) {
        format->paragraph(document,
                          arena_printf(arena, "%s:", record->matrix_path ? record->matrix_path : "The matrix"), false);
        format->code(document, "yaml", record->matrix_text);
    }
    if (commands->measure)
        words_add(arena, &lines, "%s", commands->measure);
    if (commands->profile && !(commands->profiles_ladder && are_of_ladder(record, profiles)))
        add_profiling(writeup, profiles, &lines);
    if (commands->of_latest)
        words_add(arena, &lines, "%s", commands->of_latest);
    if (lines.count) {
        format->paragraph(document, commands->of_latest ? "To measure it anew:" : "The run was made by:", false);
        format->code(document, "sh", text_join(arena, lines.items, lines.count, "\n"));
    }
    format->paragraph(document, "To write this report again from the same trials:", false);
    format->code(document, "sh", commands->again);
    if (record->redactor)
        format->paragraph(document, "Names such as HOST-1 and PATH-1 stand for what was left out of this report.",
                          true);
}
