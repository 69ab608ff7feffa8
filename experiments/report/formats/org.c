/* A table of Org mode. */
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"

/* Org has no escape character. An empty export snippet breaks up markup, and leaves nothing in any export. */
static const char nothing[] = "@@org:@@";

static const char *entity(struct glyph glyph)
{
    static const char *const always[0x80] = {
        ['|'] = "vert", ['_'] = "under", ['^'] = "asciicirc", ['$'] = "dollar", ['<'] = "lt"};
    static const char *const emphasis[0x80] = {
        ['*'] = "star", ['/'] = "slash", ['='] = "equal", ['~'] = "tilde", ['+'] = "plus"};
    if (glyph.code >= 0x80)
        return NULL;
    bool sign = glyph.code == '+' && glyph_among(glyph.after, "0123456789") && glyph.before != '+';
    /* Emphasis cannot open inside a word. A sign could open it, so no other + may be left to close it. */
    bool inert = sign || (glyph.code != '+' && glyph_is_alphanumeric(glyph.before));
    return always[glyph.code] ? always[glyph.code] : inert ? NULL : emphasis[glyph.code];
}

static bool needs_break_before(struct glyph glyph)
{
    if (!glyph.before) /* formulas, marks in the first column, comments and lists */
        return glyph_among(glyph.code, ":#!") || (glyph.code == '-' && (!glyph.after || glyph.after == ' '));
    if (glyph.code == ':') /* links */
        return glyph.after && glyph.after != ' ';
    return glyph.before == '[' || (glyph.before == glyph.code && glyph_among(glyph.code, "-.{@"));
}

static bool org_rule(struct buffer *out, struct glyph glyph)
{
    if (glyph.code == '\n')
        buffer_add_text(out, "@@html:<br>@@@@latex:\\newline{}@@");
    else if (entity(glyph))
        buffer_printf(out, "\\%s{}", entity(glyph));
    else if (glyph.code == '\\') /* it has no entity */
        buffer_printf(out, "\\%s", nothing);
    else if (glyph_is_loose_space(glyph))
        buffer_printf(out, "%s%c%s", nothing, (char)glyph.code, nothing);
    else {
        buffer_add_text(out, needs_break_before(glyph) ? nothing : "");
        return false;
    }
    return true;
}

static void escape_org(struct buffer *out, const char *text)
{
    escape_with(out, text, org_rule);
}

static void begin(struct table_writer *writer)
{
    struct buffer *out = &writer->out;
    if (writer->table->title) {
        buffer_add_text(out, "#+CAPTION: ");
        escape_org(out, writer->table->title);
        buffer_add_char(out, '\n');
    }
    format_add_titles(writer, escape_org);
    buffer_add_text(out, " |\n");
    for (size_t i = 0; i < writer->column_count; i++)
        buffer_add_text(out, i ? "+---" : "|---");
    buffer_add_text(out, "|\n");
    for (size_t i = 0; i < writer->column_count; i++)
        buffer_add_text(out, format_aligns_right(&writer->columns[i]) ? "| <r> " : "| <l> ");
    buffer_add_text(out, "|\n");
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    format_add_cells(writer, cells, escape_org);
    buffer_add_text(&writer->out, " |\n");
}

static void end(struct table_writer *writer)
{
    format_add_notes(writer, "\n", "\n", escape_org);
}

const struct table_format table_format_org = {
    .name = "org", .extension = ".org", .begin = begin, .row = row, .end = end};
