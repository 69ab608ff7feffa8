/* A table of GitHub-flavoured Markdown. */
#include "experiments/report/formats/code_spans.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"

static void begin(struct table_writer *writer)
{
    struct buffer *out = &writer->out;
    if (writer->table->title) {
        buffer_add_text(out, "**");
        escape_markdown(out, writer->table->title);
        buffer_add_text(out, "**\n\n");
    }
    format_add_titles(writer, escape_markdown);
    buffer_add_text(out, " |\n");
    for (size_t i = 0; i < writer->column_count; i++)
        buffer_add_text(out, format_aligns_right(&writer->columns[i]) ? "|---:" : "|:---");
    buffer_add_text(out, "|\n");
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        buffer_add_text(&writer->out, i ? " | " : "| ");
        if (writer->columns[i].has_messages)
            code_spans_markdown(writer->table->in_report, &writer->out, cells[i].text);
        else
            format_add_cell(writer, &cells[i], escape_markdown);
    }
    buffer_add_text(&writer->out, " |\n");
}

static void end(struct table_writer *writer)
{
    if (writer->note_count == 0)
        return;
    buffer_add_char(&writer->out, '\n');
    code_spans_markdown(writer->table->in_report, &writer->out, format_notes(writer));
    buffer_add_char(&writer->out, '\n');
}

const struct table_format table_format_markdown = {
    .name = "markdown", .extension = ".md", .begin = begin, .row = row, .end = end};
