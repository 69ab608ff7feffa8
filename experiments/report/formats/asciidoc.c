/* A table of AsciiDoc. Its backslash escapes work only where markup would have matched, so this writes character
 * references instead. */
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"

static bool needs_reference(struct glyph glyph)
{
    switch (glyph.code) {
    case '_':
        return !glyph_is_alphanumeric(glyph.before) || !glyph_is_alphanumeric(glyph.after);
    case '+': /* a sign can open a passthrough, but not close one */
        return !glyph_among(glyph.after, "0123456789");
    case '-': /* dashes and ellipses */
    case '.':
        return glyph.before == glyph.code || (!glyph.before && glyph.code == '.');
    case '(': /* (C), (R), (TM) and index terms */
        return glyph_among(glyph.after, "CRT(");
    case ':': /* macros, links and lists */
    case ';':
        return !glyph_is_alphanumeric(glyph.before) || glyph.after != ' ';
    default:
        return glyph_among(glyph.code, "*`#^~[]{}<>&|\\'\"@$") || glyph_is_loose_space(glyph);
    }
}

static bool asciidoc_rule(struct buffer *out, struct glyph glyph)
{
    if (glyph.code == '\n')
        buffer_add_text(out, "{empty} +\n{empty}");
    else if (needs_reference(glyph))
        buffer_printf(out, "&#%02u;", glyph.code);
    else
        return false;
    return true;
}

static void escape_asciidoc(struct buffer *out, const char *text)
{
    escape_with(out, text, asciidoc_rule);
}

static void begin(struct table_writer *writer)
{
    struct buffer *out = &writer->out;
    if (writer->table->title) {
        buffer_add_char(out, '.');
        escape_asciidoc(out, writer->table->title);
        buffer_add_char(out, '\n');
    }
    buffer_add_text(out, "[%header%autowidth,cols=\"");
    for (size_t i = 0; i < writer->column_count; i++)
        buffer_printf(out, "%s%c", i ? "," : "", format_aligns_right(&writer->columns[i]) ? '>' : '<');
    buffer_add_text(out, "\"]\n|===\n");
    format_add_titles(writer, escape_asciidoc);
    buffer_add_text(out, "\n\n");
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    format_add_cells(writer, cells, escape_asciidoc);
    buffer_add_char(&writer->out, '\n');
}

static void end(struct table_writer *writer)
{
    buffer_add_text(&writer->out, "|===\n");
    format_add_notes(writer, "\n{empty}", "\n", escape_asciidoc);
}

const struct table_format table_format_asciidoc = {
    .name = "asciidoc", .extension = ".adoc", .begin = begin, .row = row, .end = end};
