/* What a table format is. A new one is a file here and a row in table_formats. */
#ifndef EXPERIMENTS_REPORT_FORMATS_FORMAT_H
#define EXPERIMENTS_REPORT_FORMATS_FORMAT_H

#include "base/buffer.h"
#include "experiments/report/table.h"

/* One writing of one table. Formats see only the columns that are meant for their readers. */
struct table_writer {
    const struct table *table;
    const struct table_column *columns;
    size_t column_count;
    size_t rows_written;
    const char **notes; /* the table's own and those of its marks; complete by `end` */
    size_t note_count;
    struct table_style style;
    struct buffer out; /* formats add to it; it is flushed after each row */
    struct arena arena;
    void *state; /* the format's own */
};

struct table_format {
    const char *name;
    const char *extension;
    bool for_programs; /* keys and full precision, instead of titles and rounded numbers */
    /* If present, it sees every row before `begin`. */
    void (*measure)(struct table_writer *writer, const struct table_cell *row);
    void (*begin)(struct table_writer *writer);
    void (*row)(struct table_writer *writer, const struct table_cell *row);
    void (*end)(struct table_writer *writer);
};

bool format_aligns_right(const struct table_column *column);
bool format_has_groups(const struct table_writer *writer);
/* How many columns from FIRST on share its group, or its lack of one. */
size_t format_group_span(const struct table_writer *writer, size_t first);

#endif
