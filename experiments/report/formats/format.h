/* What a table format is. A new one is a file here and a row in TABLE_FORMATS. */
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
    void (*end)(struct table_writer *writer); /* may be NULL */
};

/* ROW(NAME) stands for table_format_NAME, in NAME.c, and for the value NAME of export's --format. */
#define TABLE_FORMATS(ROW) \
    ROW(text)              \
    ROW(markdown)          \
    ROW(csv)               \
    ROW(json)              \
    ROW(latex)             \
    ROW(html)              \
    ROW(asciidoc)          \
    ROW(org)

#define TABLE_FORMAT_DECLARE(name) extern const struct table_format table_format_##name;
TABLE_FORMATS(TABLE_FORMAT_DECLARE)
/* Ends with NULL. */
extern const struct table_format *const table_formats[];
/* NULL if there is none. */
const struct table_format *format_named(const char *name);

typedef void format_escaper(struct buffer *out, const char *text);
/* Adds the cell's text and interval. */
void format_add_cell(struct table_writer *writer, const struct table_cell *cell, format_escaper *escape);
/* These add a whole row with a | before each column: of cells, or of titles, each after its group. */
void format_add_cells(struct table_writer *writer, const struct table_cell *cells, format_escaper *escape);
void format_add_titles(struct table_writer *writer, format_escaper *escape);
/* The notes as one paragraph. */
const char *format_notes(struct table_writer *writer);
/* Adds them between BEFORE and AFTER, unless there are none. */
void format_add_notes(struct table_writer *writer, const char *before, const char *after, format_escaper *escape);

/* One value of a row, for programs. A column of estimates has four, and any other column one. */
struct format_field {
    const char *suffix; /* of the column's key */
    bool is_text;
    const char *text; /* NULL for a blank */
    double number;    /* NAN for a blank */
};
size_t format_field_count(const struct table_column *column);
struct format_field format_field(const struct table_column *column, const struct table_cell *cell, size_t index);

bool format_aligns_right(const struct table_column *column);
bool format_has_groups(const struct table_writer *writer);
/* How many columns these make where an estimate takes two, so that values line up whatever their intervals. */
size_t format_split_width(const struct table_column *columns, size_t count);
/* How many columns from FIRST on share its group, or its lack of one. */
size_t format_group_span(const struct table_writer *writer, size_t first);

#endif
