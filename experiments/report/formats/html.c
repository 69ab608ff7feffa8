/* One <table>, to paste into a page. It is aligned without a style sheet, and has classes for one. */
#include <string.h>

#include "experiments/report/formats/code_spans.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"

enum {
    LONGEST_UNWRAPPED = 20
};

static const char *alignment(const struct table_column *column)
{
    return format_aligns_right(column) ? " align=\"right\"" : " align=\"left\"";
}

static void add_groups(struct table_writer *writer)
{
    buffer_add_text(&writer->out, "<tr>");
    for (size_t i = 0, span; i < writer->column_count; i += span) {
        span = format_group_span(writer, i);
        const char *group = writer->columns[i].group;
        buffer_printf(&writer->out, "<%s colspan=\"%zu\">", group ? "th scope=\"colgroup\"" : "td",
                      format_split_width(writer->columns + i, span));
        escape_html(&writer->out, group);
        buffer_add_text(&writer->out, group ? "</th>" : "</td>");
    }
    buffer_add_text(&writer->out, "</tr>\n");
}

static void begin(struct table_writer *writer)
{
    struct buffer *out = &writer->out;
    size_t names = 0;
    while (names < writer->column_count && writer->columns[names].names_rows)
        names++;
    if (writer->table->in_report && names > 1)
        buffer_printf(out, "<table data-names=\"%zu\">\n", names);
    else
        buffer_add_text(out, "<table>\n");
    if (writer->table->title) {
        buffer_add_text(out, "<caption>");
        escape_html(out, writer->table->title);
        buffer_add_text(out, "</caption>\n");
    }
    buffer_add_text(out, "<thead>\n");
    if (format_has_groups(writer))
        add_groups(writer);
    buffer_add_text(out, "<tr>");
    for (size_t i = 0; i < writer->column_count; i++) {
        const struct table_column *column = &writer->columns[i];
        buffer_printf(out, "<th scope=\"col\"%s>",
                      column->type == TABLE_ESTIMATE ? " colspan=\"2\"" : alignment(column));
        escape_html(out, column->title);
        buffer_add_text(out, "</th>");
    }
    buffer_add_text(out, "</tr>\n</thead>\n<tbody>\n");
}

static void open_row(struct table_writer *writer, const struct table_link *link)
{
    struct buffer *out = &writer->out;
    buffer_add_text(out, "<tr");
    if (link)
        buffer_printf(out, " data-cells=\"%s\"", link->cells);
    if (link && link->trial)
        buffer_printf(out, " data-trial=\"%jd\"", (intmax_t)link->trial);
    if (link && link->name) {
        buffer_add_text(out, " data-name=\"");
        escape_xml(out, link->name);
        buffer_add_char(out, '"');
    }
    buffer_add_char(out, '>');
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    static const char *const classes[] = {
        [TABLE_PLAIN] = "",
        [TABLE_GOOD] = " class=\"good\"",
        [TABLE_BAD] = " class=\"bad\"",
        [TABLE_FAINT] = " class=\"faint\"",
    };
    struct buffer *out = &writer->out;
    open_row(writer, cells->link);
    for (size_t i = 0; i < writer->column_count; i++) {
        const struct table_column *column = &writer->columns[i];
        bool is_long = !format_aligns_right(column) && cells[i].text && strlen(cells[i].text) > LONGEST_UNWRAPPED;
        buffer_printf(out, "<td%s%s>", format_aligns_right(column) ? alignment(column) : "",
                      is_long ? " class=\"long\"" : classes[cells[i].tone]);
        if (column->has_messages)
            code_spans_html(writer->table->in_report, out, cells[i].text, escape_html);
        else
            escape_html(out, cells[i].text);
        buffer_add_text(out, "</td>");
        if (column->type == TABLE_ESTIMATE)
            buffer_printf(out, "<td class=\"range\">%s</td>", cells[i].range ? cells[i].range : "");
    }
    buffer_add_text(out, "</tr>\n");
}

static void end(struct table_writer *writer)
{
    buffer_add_text(&writer->out, "</tbody>\n</table>\n");
    if (writer->note_count == 0)
        return;
    buffer_add_text(&writer->out, "<p class=\"note\">");
    code_spans_html(writer->table->in_report, &writer->out, format_notes(writer), escape_html);
    buffer_add_text(&writer->out, "</p>\n");
}

const struct table_format table_format_html = {
    .name = "html", .extension = ".html", .begin = begin, .row = row, .end = end};
