#include "server/net/flags.h"

#include <assert.h>
#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "base/units.h"

#ifndef PERFEXP_VERSION
#define PERFEXP_VERSION "(built by server/build.sh)"
#endif

static const struct schema *row_named(const struct flags *flags, const char *name)
{
    for (const struct schema *const *table = flags->tables; *table; table++) {
        for (const struct schema *row = *table; row->name; row++) {
            if (text_equal(row->name, name))
                return row;
        }
    }
    return NULL;
}

static char *respelled(struct arena *arena, const char *name, char from, char to)
{
    char *copy = arena_text(arena, name);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

static const char *flag_of(struct arena *arena, const char *name)
{
    return arena_printf(arena, "--%s", respelled(arena, name, '_', '-'));
}

static bool parse_number(enum schema_type type, const char *text, double *value)
{
    int64_t count;
    if (type == SCHEMA_PERCENT)
        return units_parse_percent(text, value);
    if (type == SCHEMA_DURATION)
        return units_parse_duration(text, value) || units_parse_number(text, value);
    if (!units_parse_count(text, &count))
        return type == SCHEMA_NUMBER && units_parse_number(text, value);
    *value = (double)count;
    return true;
}

/* The rows of a SCHEMA_EITHER here are a number and a choice, in that order. */
static bool fits(const struct schema *row, const char *text)
{
    bool on;
    double value;
    switch (row->type) {
    case SCHEMA_TEXT:
        return true;
    case SCHEMA_SWITCH:
        return units_parse_switch(text, &on);
    case SCHEMA_EITHER:
        return fits(&row->rows[0], text) || fits(&row->rows[1], text);
    case SCHEMA_CHOICE:
        return choices_have(row->choices, text);
    default:
        return parse_number(row->type, text, &value) && value >= row->min && value <= row->max;
    }
}

static const char *wanted(struct arena *arena, const struct schema *row)
{
    switch (row->type) {
    case SCHEMA_TEXT:
        return "text";
    case SCHEMA_SWITCH:
        return "on or off";
    case SCHEMA_EITHER:
        return arena_printf(arena, "%s, or %s", wanted(arena, &row->rows[0]), wanted(arena, &row->rows[1]));
    case SCHEMA_CHOICE:
        return choices_join(arena, row->choices, " or ");
    case SCHEMA_DURATION:
        return arena_printf(arena, "a duration from %s to %s", units_duration(row->min).text,
                            units_duration(row->max).text);
    case SCHEMA_PERCENT:
        return "a percentage, such as 0.1%";
    default:
        return arena_printf(arena, "a %snumber from %.15g to %.15g", row->type == SCHEMA_INTEGER ? "whole " : "",
                            row->min, row->max);
    }
}

static void add_help(struct buffer *help, const struct flags *flags, const struct schema *row, struct arena *arena)
{
    buffer_add_text(help, "  ");
    for (const struct flag_letter *letter = flags->letters; letter && letter->name; letter++) {
        if (text_equal(letter->name, row->name))
            buffer_printf(help, "-%c, ", letter->letter);
    }
    buffer_printf(help, "%s  (%s%s%s)\n        %s\n", flag_of(arena, row->name), wanted(arena, row),
                  row->fallback ? "; by default " : "", row->fallback ? row->fallback : "", row->help);
}

static const char *help_text(const struct flags *flags, struct arena *arena)
{
    struct buffer help = {0};
    buffer_printf(&help, "%s\n\n", flags->usage);
    for (const struct schema *const *table = flags->tables; *table; table++) {
        for (const struct schema *row = *table; row->name; row++)
            add_help(&help, flags, row, arena);
    }
    return buffer_finish(&help, arena);
}

static bool refuse_unknown(const struct flags *flags, const char *word, struct arena *arena, struct error *err)
{
    struct spelling spelling = {.typed = arena_copy(arena, word, strcspn(word, "="))};
    for (const struct schema *const *table = flags->tables; *table; table++) {
        for (const struct schema *row = *table; row->name; row++)
            spelling_offer(&spelling, flag_of(arena, row->name));
    }
    return error_input(err, "unknown flag '%s'%s", spelling.typed,
                       spelling.best ? spelling_hint(&spelling, arena) : "; --help lists them");
}

/* Reads "--name", "--name=text", "-n" or "-ntext". */
static struct flag_value split_flag(const struct flags *flags, const char *word, struct arena *arena)
{
    if (word[1] == '-') {
        size_t length = strcspn(word, "=");
        const char *name = respelled(arena, arena_copy(arena, word + 2, length - 2), '-', '_');
        return (struct flag_value){row_named(flags, name), word[length] ? word + length + 1 : NULL};
    }
    for (const struct flag_letter *letter = flags->letters; letter && letter->name; letter++) {
        if (letter->letter == word[1])
            return (struct flag_value){row_named(flags, letter->name), word[2] ? word + 2 : NULL};
    }
    return (struct flag_value){0};
}

/* Moves *WORDS on if the value is in the next word. */
static bool take_flag(struct flags *flags, char ***words, struct arena *arena, struct error *err)
{
    const char *word = (*words)[0], *next = (*words)[1];
    struct flag_value value = split_flag(flags, word, arena);
    if (!value.row)
        return refuse_unknown(flags, word, arena, err);
    if (!value.text && value.row->type == SCHEMA_SWITCH && !(next && fits(value.row, next)))
        value.text = "on";
    if (!value.text && !next)
        return error_input(err, "%s needs a value: %s", word, wanted(arena, value.row));
    if (!value.text)
        value.text = *++*words;
    if (!fits(value.row, value.text))
        return error_input(err, "%s cannot be '%s'; give %s", flag_of(arena, value.row->name), value.text,
                           wanted(arena, value.row));
    *ARENA_PUSH(arena, flags->values, flags->count) = value;
    return true;
}

bool flags_parse(struct flags *flags, char **argv, struct arena *arena, struct error *err)
{
    for (char **words = argv + 1; *words && !flags->answer; words++) {
        const char *word = *words;
        if (text_equal(word, "--help") || text_equal(word, "-h"))
            flags->answer = help_text(flags, arena);
        else if (text_equal(word, "--version"))
            flags->answer = arena_printf(arena, "%s %s\n", basename(argv[0]), PERFEXP_VERSION);
        else if (word[0] != '-' && flags->takes_operand && !flags->operand)
            flags->operand = word;
        else if (word[0] != '-')
            return error_input(err, "unexpected argument '%s'; --help shows the usage", word);
        else if (!take_flag(flags, &words, arena, err))
            return false;
    }
    return true;
}

const char *flags_next(const struct flags *flags, const char *name, size_t *position)
{
    assert(row_named(flags, name));
    while (*position < flags->count) {
        const struct flag_value *value = &flags->values[(*position)++];
        if (text_equal(value->row->name, name))
            return value->text;
    }
    return NULL;
}

bool flags_given(const struct flags *flags, const char *name)
{
    size_t position = 0;
    return flags_next(flags, name, &position) != NULL;
}

bool flags_not_both(const struct flags *flags, const char *one, const char *other, struct error *err)
{
    return !flags_given(flags, one) || !flags_given(flags, other) ||
           error_input(err, "'%s' and '%s' exclude each other; give one", one, other);
}

const char *flags_text(const struct flags *flags, const char *name)
{
    const char *last = row_named(flags, name)->fallback;
    size_t position = 0;
    for (const char *text; (text = flags_next(flags, name, &position));)
        last = text;
    return last;
}

double flags_number(const struct flags *flags, const char *name)
{
    const char *text = flags_text(flags, name);
    double value;
    return text && parse_number(row_named(flags, name)->type, text, &value) ? value : 0;
}

bool flags_switch(const struct flags *flags, const char *name)
{
    const char *text = flags_text(flags, name);
    bool on;
    return text && units_parse_switch(text, &on) && on;
}
