#include "experiments/report/formats/format.h"

#include "base/text.h"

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

size_t format_group_span(const struct table_writer *writer, size_t first)
{
    size_t end = first + 1;
    while (end < writer->column_count && text_equal(writer->columns[end].group, writer->columns[first].group))
        end++;
    return end - first;
}
