/* Completions for bash, zsh and fish. */
#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "cmd/manual/manual.h"

/* Going by the name that help gives its value. */
static bool flag_takes_file(const struct flag *flag)
{
    return flag->value && (strstr(flag->value, "FILE") || strstr(flag->value, "DIR") || strstr(flag->value, "FOLDER") ||
                           text_equal(flag->value, "TESTBED"));
}

/* TEXT's first sentence, with a backslash before each of SPECIAL. */
static const char *brief(const char *text, const char *special, struct arena *arena)
{
    struct buffer result = {0};
    for (; *text && *text != '\n' && !text_starts(text, ". ") && !text_equal(text, "."); text++)
        buffer_printf(&result, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    return buffer_finish(&result, arena);
}

static const char *command_names(const struct manual *manual)
{
    struct buffer names = {0};
    for (size_t i = 0; i < manual->command_count; i++)
        buffer_printf(&names, "%s%s", i ? " " : "", manual->commands[i].command->name);
    return buffer_finish(&names, manual->arena);
}

static void put_bash_command(FILE *out, const struct manual_entry *entry, struct arena *arena)
{
    fprintf(out, "    %s)\n        flags='", entry->command->name);
    for (size_t i = 0; i < entry->flag_count; i++)
        fprintf(out, "%s--%s", i ? " " : "", entry->flags[i]->name);
    fprintf(out, "'\n        words=%s files=%s\n        case $previous in\n",
            shell_quote(arena, entry->words ? entry->words : ""), entry->takes_files ? "yes" : "no");
    for (size_t i = 0; i < entry->flag_count; i++) {
        const struct flag *flag = entry->flags[i];
        if (flag->value)
            fprintf(out, "        --%s%s) flags='' words=%s files=%s ;;\n", flag->name,
                    flag->letter ? arena_printf(arena, " | -%c", flag->letter) : "",
                    shell_quote(arena, flag->choices ? choices_join(arena, flag->choices, " ") : ""),
                    flag_takes_file(flag) ? "yes" : "no");
    }
    fputs("        esac\n        ;;\n", out);
}

void manual_write_bash(FILE *out, const struct manual *manual)
{
    fprintf(
        out,
        "# shellcheck shell=bash\n"
        "_perfexp() {\n"
        "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}\n"
        "    local flags='--help --version' words='%s' files=no\n"
        "    # bash parts --flag=value into three words.\n"
        "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
        "    [[ $current != = ]] || current=''\n"
        "    ((COMP_CWORD > 1)) || command=''\n"
        "    case $command in\n",
        command_names(manual));
    for (size_t i = 0; i < manual->command_count; i++)
        put_bash_command(out, &manual->commands[i], manual->arena);
    fputs("    esac\n"
          "    [[ $current != -* ]] || words=$flags files=no\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
          "    [[ $files == no ]] || mapfile -t COMPREPLY < <(compgen -f -- \"$current\")\n"
          "}\n"
          "complete -o filenames -F _perfexp perfexp\n",
          out);
}

static void put_zsh_flag(FILE *out, const struct flag *flag, struct arena *arena)
{
    const char *action = flag->choices           ? arena_printf(arena, "(%s)", choices_join(arena, flag->choices, " "))
                         : flag_takes_file(flag) ? "_files"
                                                 : " ";
    const char *value = flag->value ? arena_printf(arena, ":%s:%s", brief(flag->value, ":", arena), action) : "";
    const char *forms[] = {arena_printf(arena, "--%s%s", flag->name, flag->value ? "=" : ""),
                           arena_printf(arena, "-%c%s", flag->letter, flag->value ? "+" : "")};
    for (size_t i = 0; i < (flag->letter ? 2U : 1U); i++) {
        const char *spec = arena_printf(arena, "%s%s[%s]%s", flag->repeatable ? "*" : "", forms[i],
                                        brief(flag->help, "[]:\\", arena), value);
        fprintf(out, " \\\n        %s", shell_quote(arena, spec));
    }
}

void manual_write_zsh(FILE *out, const struct manual *manual)
{
    struct arena *arena = manual->arena;
    fputs("#compdef perfexp\n\nlocal -a subcommands=(\n", out);
    for (size_t i = 0; i < manual->command_count; i++) {
        const struct command *command = manual->commands[i].command;
        fprintf(out, "    %s\n", shell_quote(arena, arena_printf(arena, "%s:%s", command->name, command->summary)));
    }
    fputs(")\nif ((CURRENT == 2)); then\n"
          "    _describe command subcommands || compadd -- --help --version\n"
          "    return\nfi\n"
          "shift words\n((CURRENT--))\ncase $words[1] in\n",
          out);
    for (size_t i = 0; i < manual->command_count; i++) {
        const struct manual_entry *entry = &manual->commands[i];
        fprintf(out, "%s)\n    _arguments -s", entry->command->name);
        for (size_t flag = 0; flag < entry->flag_count; flag++)
            put_zsh_flag(out, entry->flags[flag], arena);
        if (entry->words)
            fprintf(out, " \\\n        '1:name:(%s)'", entry->words);
        fprintf(out, "%s\n    ;;\n", entry->takes_files ? " \\\n        '*:file:_files'" : "");
    }
    fputs("esac\n", out);
}

/* Inside fish's single quotes, a backslash escapes the quote and itself. */
#define FISH_SPECIAL "'\\"

static void put_fish_flag(FILE *out, const char *start, const struct flag *flag, struct arena *arena)
{
    fprintf(out, "%s -l %s", start, flag->name);
    if (flag->letter)
        fprintf(out, " -s %c", flag->letter);
    if (flag->value)
        fputs(flag_takes_file(flag) ? " -r -F" : " -x", out);
    if (flag->choices)
        fprintf(out, " -a '%s'", choices_join(arena, flag->choices, " "));
    fprintf(out, " -d '%s'\n", brief(flag->help, FISH_SPECIAL, arena));
}

void manual_write_fish(FILE *out, const struct manual *manual)
{
    fputs("function __perfexp_is\n    set -l words (commandline -opc)\n    test \"$words[2]\" = \"$argv[1]\"\nend\n\n"
          "complete -c perfexp -f\n"
          "complete -c perfexp -n __perfexp_is -l help -d 'List the commands'\n"
          "complete -c perfexp -n __perfexp_is -l version -d 'Print the version'\n",
          out);
    for (size_t i = 0; i < manual->command_count; i++) {
        const struct manual_entry *entry = &manual->commands[i];
        const char *name = entry->command->name;
        const char *start = arena_printf(manual->arena, "complete -c perfexp -n '__perfexp_is %s'", name);
        fprintf(out, "\ncomplete -c perfexp -n __perfexp_is -a %s -d '%s'\n", name,
                brief(entry->command->summary, FISH_SPECIAL, manual->arena));
        if (entry->words)
            fprintf(out, "%s -a '%s'\n", start, entry->words);
        if (entry->takes_files)
            fprintf(out, "%s -F\n", start);
        for (size_t flag = 0; flag < entry->flag_count; flag++)
            put_fish_flag(out, start, entry->flags[flag], manual->arena);
    }
}
