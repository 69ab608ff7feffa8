#include "experiments/csv/rows.h"

#include <csv.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/units.h"
#include "base/utf8.h"

enum {
    CHUNK_BYTES = 16 * 1024
};

static bool refuse_size(const char *name, struct error *err)
{
    return error_input(err,
                       "'%s' is larger than the limit of 1 GiB for a CSV file; leave out the columns or rows that "
                       "you do not need",
                       name);
}

static bool copy_stream(FILE *from, const struct sheet_file *to, struct error *err)
{
    char chunk[CHUNK_BYTES];
    size_t length, total = 0;
    while ((length = fread(chunk, 1, sizeof chunk, from)) > 0) {
        if ((total += length) > SHEET_MAX_BYTES)
            return refuse_size(to->name, err);
        if (fwrite(chunk, 1, length, to->stream) != length || fflush(to->stream) != 0)
            return error_set(err, "cannot copy '%s' to a temporary file: %s", to->name, strerror(errno));
        /* No text holds a NUL, so what was copied is enough for the reader to refuse it. */
        if (memchr(chunk, '\0', length))
            return true;
    }
    return !ferror(from) || error_input(err, "cannot read '%s': %s", to->name, strerror(errno));
}

bool sheet_file_open(const char *path, struct sheet_file *file, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    FILE *given = standard ? stdin : fopen(path, "rbe");
    if (!given)
        return error_input(err, "cannot read '%s': %s", path, strerror(errno));
    *file = (struct sheet_file){.name = standard ? "standard input" : path, .stream = given};

    struct stat status;
    bool ok;
    if (!standard && fstat(fileno(given), &status) == 0 && S_ISREG(status.st_mode)) {
        ok = status.st_size <= SHEET_MAX_BYTES || refuse_size(path, err);
    } else {
        file->stream = tmpfile();
        ok = file->stream ? copy_stream(given, file, err)
                          : error_set(err, "cannot make a temporary file: %s", strerror(errno));
        if (!standard)
            fclose(given);
    }
    if (!ok && file->stream)
        fclose(file->stream);
    if (!ok)
        file->stream = NULL;
    return ok;
}

struct walk {
    const struct sheet_file *file;
    sheet_row_visitor *visit;
    void *context;
    struct error *err;
    bool stopped;

    struct buffer bytes; /* of the row's fields, each with its NUL */
    size_t starts[SHEET_MAX_COLUMNS];
    const char *fields[SHEET_MAX_COLUMNS];
    size_t count, row;
    bool after_return;
};

static void refuse(struct walk *walk, const char *complaint)
{
    if (!walk->stopped)
        error_fill(walk->err, ERROR_INPUT, "%s: row %zu, column %zu: %s", walk->file->name, walk->row, walk->count + 1,
                   complaint);
    walk->stopped = true;
}

static void take_field(void *bytes, size_t length, void *context)
{
    struct walk *walk = context;
    if (walk->count == SHEET_MAX_COLUMNS)
        refuse(walk, "the row passes the limit of 2,000 columns");
    else if (walk->bytes.length + length > SHEET_MAX_ROW_BYTES)
        refuse(walk, "the row passes the limit of 1 MiB");
    else if (utf8_valid_length(bytes, length) < length)
        refuse(walk, "the text is not UTF-8, or holds a NUL byte; save the file as \"CSV UTF-8\"");
    if (walk->stopped)
        return;
    walk->starts[walk->count++] = walk->bytes.length;
    buffer_add(&walk->bytes, bytes, length + 1);
}

static void take_row(int ending, void *context)
{
    struct walk *walk = context;
    bool second_half = ending == '\n' && walk->after_return && walk->count == 0;
    walk->after_return = ending == '\r';
    if (walk->stopped || second_half)
        return;
    if (walk->row > SHEET_MAX_ROWS) {
        walk->stopped = !error_input(walk->err, "'%s' has more rows than the limit of %s; split it", walk->file->name,
                                     units_grouped(SHEET_MAX_ROWS).text);
        return;
    }
    for (size_t i = 0; i < walk->count; i++)
        walk->fields[i] = walk->bytes.data + walk->starts[i];
    walk->stopped = !walk->visit(walk->context, &(struct sheet_row){walk->row++, walk->fields, walk->count}, walk->err);
    walk->count = 0;
    buffer_truncate(&walk->bytes, 0);
}

/* Without CSV_STRICT, a stray quote in a quoted field swallows the rows after it. One in an unquoted field, as in
 * 5" disk, can do no harm, so the parser is lenient for that byte alone. */
static void feed(struct csv_parser *parser, struct walk *walk, const char *bytes, size_t length)
{
    size_t done = 0;
    while ((done += csv_parse(parser, bytes + done, length - done, take_field, take_row, walk)) < length) {
        if (csv_error(parser) != CSV_EPARSE)
            memory_exhausted();
        if (parser->quoted || walk->stopped) {
            refuse(walk, "text follows a closing quote; inside a quoted field, write each \" as \"\"");
            return;
        }
        unsigned char strict = (unsigned char)csv_get_opts(parser);
        csv_set_opts(parser, strict & (unsigned char)~CSV_STRICT);
        done += csv_parse(parser, bytes + done, 1, take_field, take_row, walk);
        csv_set_opts(parser, strict);
    }
    if (csv_get_buffer_size(parser) > SHEET_MAX_ROW_BYTES + CHUNK_BYTES)
        refuse(walk, parser->quoted ? "a quote opens here and is not closed within the limit of 1 MiB for a row"
                                    : "the row passes the limit of 1 MiB");
}

static void parse_stream(struct csv_parser *parser, struct walk *walk)
{
    static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};
    char chunk[CHUNK_BYTES];
    FILE *stream = walk->file->stream;
    rewind(stream);
    size_t length = fread(chunk, 1, sizeof byte_order_mark, stream);
    if (length != sizeof byte_order_mark || memcmp(chunk, byte_order_mark, length) != 0)
        feed(parser, walk, chunk, length);
    while (!walk->stopped && (length = fread(chunk, 1, sizeof chunk, stream)) > 0)
        feed(parser, walk, chunk, length);
    if (ferror(stream))
        refuse(walk, strerror(errno));
    if (csv_fini(parser, take_field, take_row, walk) != 0)
        refuse(walk, "a quote opens here and is never closed");
}

bool sheet_each_row(const struct sheet_file *file, sheet_row_visitor *visit, void *context, struct error *err)
{
    struct walk walk = {.file = file, .visit = visit, .context = context, .err = err, .row = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)file->separator);
    csv_set_blk_size(&parser, CHUNK_BYTES);
    parse_stream(&parser, &walk);
    csv_free(&parser);
    buffer_release(&walk.bytes);
    return !walk.stopped;
}

const char *sheet_field(const struct sheet_row *row, size_t index)
{
    return index < row->count ? row->fields[index] : "";
}
