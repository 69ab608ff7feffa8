#include "cmd/help.h"

#include <string.h>

#include "base/choices.h"

enum {
    WIDTH = 100,
    HELP_COLUMN = 26,
};

void help_wrap(FILE *out, const char *text, size_t start)
{
    size_t column = start;
    while (*text) {
        size_t spaces = strspn(text, " "), length = strcspn(text + spaces, " \n");
        if (*text == '\n' || (column > start && column + spaces + length > WIDTH)) {
            fprintf(out, "\n%*s", (int)start, "");
            column = start;
            text += *text == '\n' ? 1 : spaces;
            continue;
        }
        fwrite(text, 1, spaces + length, out);
        column += spaces + length;
        text += spaces + length;
    }
    fputc('\n', out);
}

void help_overview(FILE *out)
{
    fputs("perfexp runs combinations of tunings and builds on real hosts, and says what each is worth,\n"
          "which of them interact, and in which order to make them.\n\n"
          "Usage: perfexp COMMAND [ARGUMENTS] [FLAGS]\n",
          out);
    const struct command_task *task = command_tasks;
    for (size_t i = 0; commands[i]; i++) {
        if (commands[i] == task->first)
            fprintf(out, "\n%s:\n", task++->title);
        fprintf(out, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nStart with 'perfexp init && perfexp run matrix.yaml'. Every command takes --help.\n"
          "Exit status: 0 done, 1 the work failed, 2 bad usage or input, 3 a gate failed, 130 interrupted.\n",
          out);
}

static void print_flag(FILE *out, const struct flag *flag, struct arena *arena)
{
    const char *letter = flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "";
    const char *usage =
        arena_printf(arena, "  %s--%s%s%s", letter, flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
    if (strlen(usage) + 2 > HELP_COLUMN)
        fprintf(out, "%s\n%*s", usage, HELP_COLUMN, "");
    else
        fprintf(out, "%-*s", HELP_COLUMN, usage);
    const char *help = flag->help;
    if (flag->choices && !flag->takes_others)
        help = arena_printf(arena, "%s One of: %s.", help, choices_join(arena, flag->choices, ", "));
    help_wrap(out, flag->repeatable ? arena_printf(arena, "%s May be repeated.", help) : help, HELP_COLUMN);
}

void help_command(FILE *out, const struct command *command, struct arena *arena)
{
    fprintf(out, "Usage: perfexp %s%s%s [FLAGS]\n\n", command->name, *command->operands ? " " : "", command->operands);
    help_wrap(out, command->description, 0);
    fputs("\nFlags:\n", out);
    size_t count;
    const struct flag **flags = command_flags(command, arena, &count);
    for (size_t i = 0; i < count; i++)
        print_flag(out, flags[i], arena);
}
