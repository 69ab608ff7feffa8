/* Comma-separated values that are safe to open in a spreadsheet. Only the rows are written, with no title or notes. */
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "experiments/report/formats/escape.h"
#include "experiments/report/formats/format.h"

/* A spreadsheet would compute it. Text that already starts with guards gets one more, since our reader takes one off.
 */
static bool needs_guard(const char *text)
{
    double number;
    char first = text[strspn(text, "'")];
    return first && strchr("=+-@\t\r", first) && !units_parse_number(text, &number);
}

static void add_text(struct buffer *out, const char *text)
{
    /* Spreadsheets in some countries split at semicolons or tabs too, and readers trim spaces. */
    size_t length = strlen(text);
    bool quoted = strpbrk(text, ",;\t\"\r\n") || (length && (text[0] == ' ' || text[length - 1] == ' '));
    if (quoted)
        buffer_add_char(out, '"');
    if (needs_guard(text))
        buffer_add_char(out, '\'');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buffer_add(out, text, (size_t)(quote - text));
        buffer_add_text(out, "\"\"");
    }
    buffer_add_text(out, text);
    if (quoted)
        buffer_add_char(out, '"');
}

static void begin(struct table_writer *writer)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        const struct table_column *column = &writer->columns[i];
        for (size_t part = 0; part < format_field_count(column); part++) {
            const char *suffix = format_field(column, &(struct table_cell){0}, part).suffix;
            if (i || part)
                buffer_add_char(&writer->out, ',');
            add_text(&writer->out, arena_printf(&writer->arena, "%s%s", column->key, suffix));
        }
    }
    buffer_add_char(&writer->out, '\n');
}

static void row(struct table_writer *writer, const struct table_cell *cells)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        for (size_t part = 0; part < format_field_count(&writer->columns[i]); part++) {
            struct format_field field = format_field(&writer->columns[i], &cells[i], part);
            if (i || part)
                buffer_add_char(&writer->out, ',');
            if (field.is_text && field.text)
                add_text(&writer->out, field.text);
            else if (!field.is_text && isfinite(field.number))
                escape_json_number(&writer->out, field.number);
        }
    }
    buffer_add_char(&writer->out, '\n');
}

const struct table_format table_format_csv = {
    .name = "csv", .extension = ".csv", .for_programs = true, .begin = begin, .row = row};
