#include "experiments/matrix/syntax.h"

#include <string.h>

#include "base/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"

const char syntax_false_space[] = "a no-break space, as in text copied from a web page, is no space to YAML; type a "
                                  "plain one in its place, or put the text in quotes";

/* The first row whose parts both fit gives the cure. */
static const struct {
    const char *problem; /* a part of libyaml's message */
    const char *text;    /* what stands where it stopped */
    const char *cure;
} cures[] = {
    {"", "\t", "indent with spaces, not tabs"},
    {"", "```", "remove the ``` line, which is Markdown"},
    {"expected whitespace", "}", "put a space before the brace"},
    {"mapping values are not allowed", "", "check the indentation, and put text that holds ': ' in quotes"},
    {"expected ',' or", "", "close the bracket, and put text that holds any of , [ ] { } in quotes"},
    {"end of stream", "", "close the quote"},
    {"escape", "", "use single quotes, in which a backslash is plain text"},
    {"alphabetic or numeric", "", "put text that starts with any of * & ! % @ ` in quotes"},
    {"cannot start any token", "", "put text that starts with any of * & ! % @ ` in quotes"},
    {"", "", "check the indentation and the quotes"},
};

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

size_t syntax_offset(const char *text, yaml_mark_t mark)
{
    size_t offset = 0;
    for (size_t characters = 0; text[offset] && (characters < mark.index || !starts_character(text[offset])); offset++)
        characters += starts_character(text[offset]);
    return offset;
}

static yaml_mark_t mark_of(const char *text, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset && text[i]; i++) {
        bool line_end = text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
        mark.line += line_end;
        mark.column = line_end ? 0 : mark.column + starts_character(text[i]);
    }
    return mark;
}

bool syntax_has_false_space(const char *scalar)
{
    return text_starts(scalar, NO_BREAK_SPACE) || text_ends(scalar, NO_BREAK_SPACE) ||
           strstr(scalar, ":" NO_BREAK_SPACE) || strstr(scalar, NO_BREAK_SPACE "#") ||
           text_starts(scalar, "-" NO_BREAK_SPACE);
}

/* The last no-break space before END that follows a colon or starts a line, or NULL. */
static const char *false_space_before(const char *text, const char *end)
{
    for (const char *at = end; at > text; at--)
        if (text_starts(at, NO_BREAK_SPACE) && strchr(":\n", at[-1]))
            return at;
    return NULL;
}

const char *syntax_explain(const yaml_parser_t *parser, const char *text, yaml_mark_t *mark, struct arena *arena)
{
    if (parser->error == YAML_READER_ERROR) {
        *mark = mark_of(text, parser->problem_offset);
        return arena_printf(arena, "this is not UTF-8 text (%s); save the file as plain UTF-8", parser->problem);
    }
    const char *at = text + syntax_offset(text, parser->problem_mark), *space = false_space_before(text, at);
    if (space) {
        *mark = mark_of(text, (size_t)(space - text));
        if (mark->line + 1 >= parser->problem_mark.line) /* near enough to be the cause */
            return syntax_false_space;
    }
    *mark = parser->problem_mark;
    size_t row = 0;
    while (!strstr(parser->problem, cures[row].problem) || !text_starts(at, cures[row].text))
        row++;
    const char *context = "";
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        context = arena_printf(arena, " %s that starts on line %zu", parser->context, parser->context_mark.line + 1);
    return arena_printf(arena, "not valid YAML: %s%s; %s", parser->problem, context, cures[row].cure);
}
