#include "experiments/report/formats/format.h"

#include "base/text.h"

#define ADDRESS(name) &table_format_##name,
const struct table_format *const table_formats[] = {TABLE_FORMATS(ADDRESS) NULL};

const struct table_format *format_named(const char *name)
{
    const struct table_format *const *format = table_formats;
    while (*format && !text_equal((*format)->name, name))
        format++;
    return *format;
}

void format_add_cell(struct table_writer *writer, const struct table_cell *cell, format_escaper *escape)
{
    escape(&writer->out, cell->text);
    if (cell->range)
        buffer_printf(&writer->out, " %s", cell->range);
}

void format_add_cells(struct table_writer *writer, const struct table_cell *cells, format_escaper *escape)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        buffer_add_text(&writer->out, i ? " | " : "| ");
        format_add_cell(writer, &cells[i], escape);
    }
}

void format_add_titles(struct table_writer *writer, format_escaper *escape)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        const char *group = writer->columns[i].group, *title = writer->columns[i].title;
        buffer_add_text(&writer->out, i ? " | " : "| ");
        escape(&writer->out, group ? arena_printf(&writer->arena, "%s: %s", group, title) : title);
    }
}

const char *format_notes(struct table_writer *writer)
{
    return text_join(&writer->arena, writer->notes, writer->note_count, " ");
}

void format_add_notes(struct table_writer *writer, const char *before, const char *after, format_escaper *escape)
{
    if (writer->note_count == 0)
        return;
    buffer_add_text(&writer->out, before);
    escape(&writer->out, format_notes(writer));
    buffer_add_text(&writer->out, after);
}

size_t format_field_count(const struct table_column *column)
{
    return column->type == TABLE_ESTIMATE ? 4 : 1;
}

struct format_field format_field(const struct table_column *column, const struct table_cell *cell, size_t index)
{
    const struct format_field fields[] = {
        {"", !format_aligns_right(column), cell->text, cell->number.value},
        {"_lo", false, NULL, cell->number.low},
        {"_hi", false, NULL, cell->number.high},
        {"_tier", true, cell->text ? tier_name(cell->tier) : NULL, 0},
    };
    return fields[index];
}

bool format_aligns_right(const struct table_column *column)
{
    return column->type == TABLE_NUMBER || column->type == TABLE_ESTIMATE;
}

bool format_has_groups(const struct table_writer *writer)
{
    for (size_t i = 0; i < writer->column_count; i++)
        if (writer->columns[i].group)
            return true;
    return false;
}

size_t format_split_width(const struct table_column *columns, size_t count)
{
    size_t width = count;
    for (size_t i = 0; i < count; i++)
        width += columns[i].type == TABLE_ESTIMATE;
    return width;
}

size_t format_group_span(const struct table_writer *writer, size_t first)
{
    size_t end = first + 1;
    while (end < writer->column_count && text_equal(writer->columns[end].group, writer->columns[first].group))
        end++;
    return end - first;
}
