/* From a command line to a command, its flags and its operands. */
#include "cmd/command.h"

#include <getopt.h>
#include <string.h>

#include "base/buffer.h"
#include "base/choices.h"
#include "base/text.h"

#define DEFAULT_DB "perfexp.db"

enum {
    FIRST_LONG_CODE = 256
};

const struct flag db_flags[] = {
    {.name = "db", .value = "FILE", .help = "The database (default: " DEFAULT_DB ")."},
    {0},
};

const struct flag format_flags[] = {
    {.name = "format",
     .value = "FORMAT",
     .help = "How to print the result (default: text).",
     .choices = CHOICES("text", "json")},
    {0},
};

const struct flag **command_flags(const struct command *command, struct arena *arena, size_t *count)
{
    static const struct flag help = {.name = "help", .letter = 'h', .help = "Print this help."};
    const struct flag **flags = NULL;
    *count = 0;
    for (size_t i = 0; i < COUNT_OF(command->flags); i++)
        for (const struct flag *flag = command->flags[i]; flag && flag->name; flag++)
            *ARENA_PUSH(arena, flags, *count) = flag;
    *ARENA_PUSH(arena, flags, *count) = &help;
    return flags;
}

/* A command's flags in getopt_long's terms. flags[i] goes with options[i]. */
struct parser {
    const struct flag **flags;
    struct option *options;
    size_t count;
    const char *letters;
};

static struct parser parser_for(const struct command *command, struct arena *arena)
{
    struct parser parser = {0};
    parser.flags = command_flags(command, arena, &parser.count);
    parser.options = ARENA_NEW(arena, struct option, parser.count + 1);
    struct buffer letters = {0};
    buffer_add_text(&letters, "-:"); /* operands come back in place, and errors are ours to word */
    for (size_t i = 0; i < parser.count; i++) {
        const struct flag *flag = parser.flags[i];
        int code = flag->letter ? flag->letter : FIRST_LONG_CODE + (int)i;
        parser.options[i] = (struct option){flag->name, flag->value ? required_argument : no_argument, NULL, code};
        if (flag->letter)
            buffer_printf(&letters, "%c%s", flag->letter, flag->value ? ":" : "");
    }
    parser.letters = buffer_finish(&letters, arena);
    return parser;
}

static const struct flag *flag_of(const struct parser *parser, int code)
{
    for (size_t i = 0; i < parser->count; i++)
        if (parser->options[i].val == code)
            return parser->flags[i];
    return NULL;
}

static bool unknown_flag(const struct invocation *call, const struct parser *parser, const char *word,
                         struct error *err)
{
    const char *name = arena_copy(call->arena, word, strcspn(word, "="));
    struct spelling spelling = {.typed = name + strspn(name, "-")};
    for (size_t i = 0; i < parser->count; i++)
        spelling_offer(&spelling, parser->options[i].name);
    error_input(err, "'%s' has no flag '%s'", call->command->name, name);
    if (spelling.best)
        return error_cure(err, "did you mean '--%s'?", spelling.best);
    return error_cure(err, "see 'perfexp %s --help'", call->command->name);
}

static bool take_flag(struct invocation *call, const struct flag *flag, const char *value, struct error *err)
{
    if (flag->value && !flag->repeatable && flag_given(call, flag->name))
        return error_input(err, "--%s is given twice; keep one", flag->name);
    if (flag->choices && !flag->takes_others && !choices_have(flag->choices, value))
        return error_input(err, "--%s cannot be '%s'; choose from %s", flag->name, value,
                           choices_join(call->arena, flag->choices, ", "));
    *ARENA_PUSH(call->arena, call->given, call->given_count) = (struct given_flag){flag, value};
    return true;
}

/* getopt_long takes abbreviations. A script that used one would break when a later release adds a flag. */
static bool abbreviated(const char *word, const struct flag *flag)
{
    return text_starts(word, "--") && strcspn(word + 2, "=") != strlen(flag->name);
}

static bool parse_words(struct invocation *call, int argc, char **argv, struct error *err)
{
    struct parser parser = parser_for(call->command, call->arena);
    for (optind = 1;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, parser.letters, parser.options, NULL);
        if (code == -1)
            break;
        if (code == 1) {
            *ARENA_PUSH(call->arena, call->operands, call->operand_count) = optarg;
            continue;
        }
        const struct flag *flag = flag_of(&parser, code == ':' || code == '?' ? optopt : code);
        if (!flag || abbreviated(word, flag))
            return unknown_flag(call, &parser, word, err);
        if (code == ':')
            return error_input(err, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value);
        if (code == '?')
            return error_input(err, "--%s takes no value", flag->name);
        if (!take_flag(call, flag, optarg, err))
            return false;
    }
    for (int i = optind; i < argc; i++)
        *ARENA_PUSH(call->arena, call->operands, call->operand_count) = argv[i];
    return true;
}

static bool find_command(struct invocation *call, const char *name, struct error *err)
{
    struct spelling spelling = {.typed = name};
    for (size_t i = 0; commands[i]; i++) {
        if (text_equal(commands[i]->name, name)) {
            call->command = commands[i];
            return true;
        }
        spelling_offer(&spelling, commands[i]->name);
    }
    return error_input(err, "unknown command '%s'%s", name,
                       spelling.best ? spelling_hint(&spelling, call->arena) : "; see 'perfexp --help'");
}

bool invocation_parse(struct invocation *call, int argc, char **argv, struct error *err)
{
    call->argv = argv;
    if (!find_command(call, argv[1], err) || !parse_words(call, argc - 1, argv + 1, err))
        return false;
    const struct command *command = call->command;
    if (flag_given(call, "help"))
        return true;
    if (call->operand_count < command->least)
        return error_input(err, "'%s' needs more: perfexp %s %s", command->name, command->name, command->operands);
    if (call->operand_count > command->most)
        return error_input(err, "'%s' is one argument too many for: perfexp %s %s", call->operands[command->most],
                           command->name, command->operands);
    return true;
}

static const struct given_flag *find_given(const struct invocation *call, const char *name)
{
    for (size_t i = 0; i < call->given_count; i++)
        if (text_equal(call->given[i].flag->name, name))
            return &call->given[i];
    return NULL;
}

bool flag_given(const struct invocation *call, const char *name)
{
    return find_given(call, name) != NULL;
}

const char *flag_value(const struct invocation *call, const char *name, const char *fallback)
{
    const struct given_flag *given = find_given(call, name);
    return given ? given->value : fallback;
}

const char **flag_values(const struct invocation *call, const char *name, size_t *count)
{
    const char **values = ARENA_NEW(call->arena, const char *, call->given_count + 1);
    *count = 0;
    for (size_t i = 0; i < call->given_count; i++)
        if (text_equal(call->given[i].flag->name, name))
            values[(*count)++] = call->given[i].value;
    return values;
}

const char *flag_db(const struct invocation *call)
{
    return flag_value(call, "db", DEFAULT_DB);
}

bool flag_json(const struct invocation *call)
{
    return text_equal(flag_value(call, "format", NULL), "json");
}

const char *command_line(const struct invocation *call)
{
    struct buffer line = {0};
    buffer_add_text(&line, "perfexp");
    for (char **word = call->argv + 1; *word; word++) {
        buffer_add_char(&line, ' ');
        buffer_add_quoted(&line, *word);
    }
    return buffer_finish(&line, call->arena);
}
