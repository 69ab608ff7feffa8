/* A CSV file as rows of fields, through libcsv. It is read afresh for each walk, so its size costs no memory. */
#ifndef EXPERIMENTS_CSV_ROWS_H
#define EXPERIMENTS_CSV_ROWS_H

#include <stdio.h>

#include "base/arena.h"

enum {
    SHEET_MAX_BYTES = 1 << 30,
    SHEET_MAX_ROWS = 4 * 1000 * 1000,
    SHEET_MAX_COLUMNS = 2000,
    SHEET_MAX_ROW_BYTES = 1 << 20,
};

struct sheet_file {
    const char *name; /* for messages */
    FILE *stream;     /* seekable */
    char separator;
};

struct sheet_row {
    size_t number;       /* from 1, as a spreadsheet counts: empty rows too, and a quoted line end not */
    const char **fields; /* valid UTF-8, without quotes; only unquoted ones have lost the spaces around them */
    size_t count;
};

/* "-" is standard input. A pipe is first copied to a temporary file. After true, close file->stream. */
bool sheet_file_open(const char *path, struct sheet_file *file, struct error *err);

/* ROW lasts until the visitor returns. False ends the walk, which then returns false too. */
typedef bool sheet_row_visitor(void *context, const struct sheet_row *row, struct error *err);
bool sheet_each_row(const struct sheet_file *file, sheet_row_visitor *visit, void *context, struct error *err);

/* The field at INDEX, or "" past the row's end. */
const char *sheet_field(const struct sheet_row *row, size_t index);

#endif
