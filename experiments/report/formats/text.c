/* Aligned columns, for a terminal or a plain file. */
#include <string.h>
#include <sys/param.h>

#include "experiments/report/formats/format.h"
#include "experiments/report/unicode.h"

enum {
    GUTTER = 2,
    NARROWEST_PROSE = 24,
    ESCAPE_WIDTH = 4, /* \x1b */
};

static const char *const tone_colours[] = {
    [TABLE_PLAIN] = NULL, [TABLE_GOOD] = "32", [TABLE_BAD] = "31", [TABLE_FAINT] = "2"};
static const char bold[] = "1", faint[] = "2";

struct text_column {
    size_t width;
    size_t range_width; /* the part of `width` for intervals, with the space before them */
    const char *rest;   /* of the cell that is being written */
};

/* What one line of a column holds of a text. */
struct piece {
    const char *start, *end;
    const char *rest; /* NULL after the last piece */
    size_t width;
};

/* Stops at a newline, or before LIMIT columns are exceeded: at the last space, if there is one. */
static struct piece next_piece(const char *text, size_t limit)
{
    struct piece piece = {.start = text, .end = text}, at_space = {0};
    for (struct character character; unicode_next(&text, &character); piece.end = text) {
        if (character.code == '\n') {
            piece.rest = text;
            break;
        }
        if (character.code == ' ' && piece.width)
            at_space = (struct piece){piece.start, piece.end, text, piece.width};
        size_t columns = unicode_is_control(character.code) ? ESCAPE_WIDTH : unicode_columns(character.code);
        if (piece.width && piece.width + columns > limit) {
            piece.rest = piece.end;
            return at_space.start ? at_space : piece;
        }
        piece.width += columns;
    }
    return piece;
}

static size_t widest_line(const char *text)
{
    size_t width = 0;
    while (text) {
        struct piece piece = next_piece(text, SIZE_MAX);
        width = MAX(width, piece.width);
        text = piece.rest;
    }
    return width;
}

static void repeat(struct table_writer *writer, char byte, size_t count)
{
    while (count--)
        buffer_add_char(&writer->out, byte);
}

static void add_piece(struct table_writer *writer, struct piece piece, const char *colour)
{
    bool coloured = writer->style.colour && colour && piece.width;
    if (coloured)
        buffer_printf(&writer->out, "\033[%sm", colour);
    const char *text = piece.start;
    for (struct character character; text < piece.end && unicode_next(&text, &character);)
        unicode_add_harmless(&writer->out, character);
    if (coloured)
        buffer_add_text(&writer->out, "\033[0m");
}

static void add_aligned(struct table_writer *writer, struct piece piece, size_t width, bool right, const char *colour)
{
    size_t padding = width - MIN(width, piece.width);
    repeat(writer, ' ', right ? padding : 0);
    add_piece(writer, piece, colour);
    repeat(writer, ' ', right ? 0 : padding);
}

static void end_line(struct table_writer *writer)
{
    size_t length = writer->out.length;
    while (length && writer->out.data[length - 1] == ' ')
        length--;
    buffer_truncate(&writer->out, length);
    buffer_add_char(&writer->out, '\n');
}

static void add_paragraph(struct table_writer *writer, const char *text, const char *colour)
{
    struct table_style style = writer->style;
    size_t limit = style.width > style.indent + NARROWEST_PROSE ? style.width - style.indent : SIZE_MAX;
    while (text) {
        struct piece piece = next_piece(text, limit);
        repeat(writer, ' ', style.indent);
        add_piece(writer, piece, colour);
        end_line(writer);
        text = piece.rest;
    }
}

static struct text_column *text_columns(struct table_writer *writer)
{
    if (!writer->state)
        writer->state = ARENA_NEW(&writer->arena, struct text_column, writer->column_count);
    return writer->state;
}

/* Until `begin`, a column's width leaves out its intervals. */
static void measure(struct table_writer *writer, const struct table_cell *row)
{
    struct text_column *columns = text_columns(writer);
    for (size_t i = 0; i < writer->column_count; i++) {
        size_t width = widest_line(row[i].text), range_width = row[i].range ? strlen(row[i].range) + 1 : 0;
        columns[i].width = MAX(columns[i].width, width);
        columns[i].range_width = MAX(columns[i].range_width, range_width);
    }
}

static size_t span_width(const struct text_column *columns, size_t count)
{
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width += columns[i].width + (i ? GUTTER : 0);
    return width;
}

static void narrow_prose(struct table_writer *writer, struct text_column *columns)
{
    size_t width = writer->style.indent + span_width(columns, writer->column_count);
    for (; writer->style.width && width > writer->style.width; width--) {
        struct text_column *widest = NULL;
        for (size_t i = 0; i < writer->column_count; i++)
            if (writer->columns[i].type == TABLE_PROSE && (!widest || columns[i].width > widest->width))
                widest = &columns[i];
        if (!widest || widest->width <= NARROWEST_PROSE)
            return;
        widest->width--;
    }
}

static void settle_widths(struct table_writer *writer, struct text_column *columns)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        size_t title_width = widest_line(writer->columns[i].title);
        columns[i].width = MAX(columns[i].width + columns[i].range_width, title_width);
    }
    narrow_prose(writer, columns);
    for (size_t i = 0, span; i < writer->column_count; i += span) {
        span = format_group_span(writer, i);
        size_t needed = widest_line(writer->columns[i].group), width = span_width(columns + i, span);
        columns[i].width += needed - MIN(needed, width);
    }
}

/* Takes as many lines as the tallest cell needs. */
static void add_cells(struct table_writer *writer, const struct table_cell *row, bool heading)
{
    struct text_column *columns = text_columns(writer);
    for (bool first = true, more = true; more; first = false) {
        more = false;
        repeat(writer, ' ', writer->style.indent);
        for (size_t i = 0; i < writer->column_count; i++) {
            const char *text = first ? row[i].text : columns[i].rest;
            struct piece piece = next_piece(text ? text : "", columns[i].width);
            size_t range_width = heading ? 0 : columns[i].range_width;
            bool right = format_aligns_right(&writer->columns[i]) && !(heading && columns[i].range_width);
            add_aligned(writer, piece, columns[i].width - range_width, right,
                        heading ? bold : tone_colours[row[i].tone]);
            if (range_width) {
                repeat(writer, ' ', 1);
                struct piece range = next_piece(first && row[i].range ? row[i].range : "", SIZE_MAX);
                add_aligned(writer, range, range_width - 1, false, faint);
            }
            repeat(writer, ' ', GUTTER);
            columns[i].rest = piece.rest;
            more |= piece.rest != NULL;
        }
        end_line(writer);
    }
}

static void add_groups(struct table_writer *writer, struct text_column *columns)
{
    for (bool first = true, more = true; more; first = false) {
        more = false;
        repeat(writer, ' ', writer->style.indent);
        for (size_t i = 0, span; i < writer->column_count; i += span) {
            span = format_group_span(writer, i);
            const char *text = first ? writer->columns[i].group : columns[i].rest;
            struct piece piece = next_piece(text ? text : "", SIZE_MAX);
            add_aligned(writer, piece, span_width(columns + i, span) + GUTTER, false, bold);
            columns[i].rest = piece.rest;
            more |= piece.rest != NULL;
        }
        end_line(writer);
    }
}

static void begin(struct table_writer *writer)
{
    struct text_column *columns = text_columns(writer);
    settle_widths(writer, columns);
    add_paragraph(writer, writer->table->title, bold);
    if (format_has_groups(writer))
        add_groups(writer, columns);

    struct table_cell *titles = ARENA_NEW(&writer->arena, struct table_cell, writer->column_count);
    for (size_t i = 0; i < writer->column_count; i++)
        titles[i].text = writer->columns[i].title;
    add_cells(writer, titles, true);

    repeat(writer, ' ', writer->style.indent);
    for (size_t i = 0; i < writer->column_count; i++) {
        repeat(writer, '-', columns[i].width);
        repeat(writer, ' ', GUTTER);
    }
    end_line(writer);
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    add_cells(writer, cells, false);
}

static void end(struct table_writer *writer)
{
    for (size_t i = 0; i < writer->note_count; i++)
        add_paragraph(writer, writer->notes[i], faint);
}

const struct table_format table_format_text = {
    .name = "text", .extension = ".txt", .measure = measure, .begin = begin, .row = row, .end = end};
