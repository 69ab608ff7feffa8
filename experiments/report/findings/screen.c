#include "experiments/report/findings/screen.h"

#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/text.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"
#include "experiments/report/unicode.h"

enum {
    WIDEST_PROSE = 120,
    GUTTER = 2,
    LEAD_LINES = 9,    /* with the empty one before the first table, ten */
    LEAD_WARNINGS = 2, /* that go before the main findings */
};

static const char *harmless(struct arena *arena, const char *text)
{
    struct buffer out = {0};
    for (struct character character; unicode_next(&text, &character);)
        unicode_add_harmless(&out, character);
    return buffer_finish(&out, arena);
}

/* The length of the next word. A short bracket or a `command` counts as one, so that it stays on one line. */
static size_t word_length(const char *text)
{
    enum {
        LONGEST_KEPT_WHOLE = 32
    };
    const char *close = *text == '(' ? strchr(text, ')') : *text == '`' ? strchr(text + 1, '`') : NULL;
    size_t start = close && close - text <= LONGEST_KEPT_WHOLE ? (size_t)(close - text) : 0;
    return start + strcspn(text + start, " ");
}

static const char *wrapped(const struct screen *screen, const char *bullet, const char *text)
{
    if (screen->markdown) {
        struct buffer line = {0};
        buffer_add_text(&line, bullet);
        escape_markdown(&line, text);
        buffer_add_char(&line, '\n');
        return buffer_finish(&line, screen->arena);
    }
    size_t limit = screen->style.width ? MIN(screen->style.width, WIDEST_PROSE) : SIZE_MAX;
    size_t indent = strlen(bullet), used = indent;
    struct buffer out = {0};
    buffer_printf(&out, "%s", bullet);
    for (text = harmless(screen->arena, text); *text; text += strspn(text, " ")) {
        const char *word = arena_copy(screen->arena, text, word_length(text));
        size_t width = unicode_width(word);
        if (used > indent && used + 1 + width > limit) {
            buffer_printf(&out, "\n%*s", (int)indent, "");
            used = indent;
        }
        buffer_printf(&out, "%s%s", used > indent ? " " : "", word);
        used += (used > indent) + width;
        text += strlen(word);
    }
    buffer_add_char(&out, '\n');
    return buffer_finish(&out, screen->arena);
}

void screen_line(const struct screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(wrapped(screen, "", arena_vprintf(screen->arena, format, arguments)), screen->out);
    va_end(arguments);
}

void screen_item(const struct screen *screen, const char *text)
{
    fputs(wrapped(screen, "- ", text), screen->out);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* In which turn each finding may take lines. A second one on a topic waits for the first on every other. */
static size_t *turns_of(struct arena *arena, struct findings findings)
{
    size_t *turns = ARENA_NEW(arena, size_t, findings.count), warnings = 0, on_topic[TOPIC_COUNT] = {0};
    for (size_t i = 0; i < findings.count; i++) {
        enum topic topic = findings.items[i].topic;
        enum prominence prominence = topic_rows[topic].prominence;
        bool waits = prominence == PROMINENCE_WARNING ? warnings++ >= LEAD_WARNINGS
                                                      : prominence == PROMINENCE_MAIN && on_topic[topic]++;
        turns[i] = waits ? PROMINENCE_MAIN + 1 : prominence + (prominence > PROMINENCE_MAIN);
    }
    return turns;
}

struct findings screen_lead(const struct screen *screen, struct findings findings)
{
    const char **chosen = ARENA_NEW(screen->arena, const char *, findings.count);
    size_t *turns = turns_of(screen->arena, findings), room = LEAD_LINES;
    for (size_t turn = 0; turn <= PROMINENCE_DETAIL + 1; turn++) {
        for (size_t i = 0; i < findings.count; i++) {
            const char *text = turns[i] == turn ? wrapped(screen, "- ", findings.items[i].text) : NULL;
            /* A detail may lean on the one before it. */
            if (text && count_lines(text) > room && turn > PROMINENCE_DETAIL)
                break;
            if (!text || count_lines(text) > room)
                continue;
            chosen[i] = text;
            room -= count_lines(text);
        }
    }
    struct findings rest = {0};
    for (size_t i = 0; i < findings.count; i++) {
        if (chosen[i] && screen->markdown && findings.items[i].topic == TOPIC_GATE)
            fprintf(screen->out, "%s\n", wrapped(screen, "### ", findings.items[i].text));
        else if (chosen[i])
            fputs(chosen[i], screen->out);
        else
            *ARENA_PUSH(screen->arena, rest.items, rest.count) = findings.items[i];
    }
    return rest;
}

void screen_findings(const struct screen *screen, struct findings findings)
{
    static const char *const headings[] = {"More findings", "More findings", "Still open", "Bear in mind"};
    const char *heading = "";
    for (size_t i = 0; i < findings.count; i++) {
        if (!text_equal(heading, headings[findings.items[i].kind])) {
            heading = headings[findings.items[i].kind];
            fprintf(screen->out,
                    screen->markdown       ? "\n**%s**\n\n"
                    : screen->style.colour ? "\n\033[1m%s\033[0m\n"
                                           : "\n%s\n",
                    heading);
        }
        screen_item(screen, findings.items[i].text);
    }
}

void screen_footer(const struct screen *screen, const char *title, const char *basis)
{
    fputc('\n', screen->out);
    screen_line(screen, "%s: %s", title, basis);
}

struct table screen_new_table(const struct screen *screen)
{
    return (struct table){.arena = screen->arena, .times = true};
}

static size_t column_width(const struct table *table, size_t column)
{
    if (!table->columns[column].title)
        return 0;
    size_t text = 0, range = 0;
    for (size_t i = column; i < table->cell_count; i += table->column_count) {
        const struct table_cell *cell = &table->cells[i];
        text = MAX(text, cell->text ? unicode_width(cell->text) : 0);
        range = MAX(range, cell->range ? strlen(cell->range) + 1 : 0);
    }
    return GUTTER + MAX(text + range, unicode_width(table->columns[column].title));
}

/* Prints the columns before FIXED, and those from START to END. */
static void print_band(const struct screen *screen, const struct table *table, size_t fixed, size_t start, size_t end)
{
    struct table band = *table;
    band.columns = arena_copy(table->arena, table->columns, table->column_count * sizeof *table->columns);
    for (size_t column = fixed; column < table->column_count; column++)
        if (column < start || column >= end)
            band.columns[column].title = NULL;
    if (start > fixed)
        band.title = NULL;
    if (end < table->column_count)
        band.note_count = 0;
    fputc('\n', screen->out);
    table_print(&band, screen->out, screen->style);
}

static void keep_first_intervals(struct table *table)
{
    size_t first = table->column_count;
    for (size_t i = 0; i < table->cell_count; i++)
        if (table->cells[i].range && table->columns[i % table->column_count].title)
            first = MIN(first, i % table->column_count);
    for (size_t i = 0; i < table->cell_count; i++)
        if (i % table->column_count > first)
            table->cells[i].range = NULL;
}

void screen_table(const struct screen *screen, struct table *table)
{
    struct error never;
    if (screen->markdown) {
        fputc('\n', screen->out);
        table_write(table, &table_format_markdown, screen->out, screen->style, &never);
        return;
    }
    size_t fixed = 0, fixed_width = 0;
    for (; fixed < table->column_count && !table->columns[fixed].group; fixed++)
        fixed_width += column_width(table, fixed);
    if (screen->style.width && fixed_width > screen->style.width + GUTTER)
        keep_first_intervals(table);
    size_t start = fixed, width = fixed_width;
    for (size_t group = fixed, end = fixed; group < table->column_count; group = end) {
        size_t group_width = 0;
        for (; end < table->column_count && text_equal(table->columns[end].group, table->columns[group].group); end++)
            group_width += column_width(table, end);
        if (group > start && screen->style.width && width + group_width > screen->style.width + GUTTER) {
            print_band(screen, table, fixed, start, group);
            start = group;
            width = fixed_width;
        }
        width += group_width;
    }
    print_band(screen, table, fixed, start, table->column_count);
}
