/* A CSV file of trials; docs/csv.md gives the rules. It is read in steps, each in the file of its name: `layout` finds
 * the separator and the header, `survey` gathers what each column holds, `roles` decides from that what the columns
 * are and refuses what is unclear, and `trials` then turns rows into trials as often as it is asked. */
#ifndef EXPERIMENTS_DATASET_CSV_SHEET_H
#define EXPERIMENTS_DATASET_CSV_SHEET_H

#include "experiments/dataset/csv/numbers.h"
#include "experiments/dataset/csv/rows.h"
#include "experiments/dataset/csv/words.h"
#include "experiments/dataset/reader.h"

enum column_role {
    COLUMN_UNDECIDED,
    COLUMN_IGNORED,
    COLUMN_FACTOR,
    COLUMN_METRIC,
    COLUMN_ROUND,
    COLUMN_CAUSE,
};

/* The first field of some kind in a column, for a message. */
struct sighting {
    size_t row; /* 0 if there was none */
    const char *text;
};

struct column {
    size_t index;
    const char *name; /* without metric: or factor:; "" if it has none */
    enum column_role role;
    bool marked;          /* the header states its role, as export does */
    bool usually_filled;  /* by most of the first rows */
    const char *baseline; /* that the header states, or NULL */

    /* From the survey. */
    struct word_set values; /* those that are not blank, unless it is marked */
    bool too_varied;        /* `values` was given up */
    size_t blanks;
    bool has_numbers, has_missing;
    struct sighting blank, text, plain, clear[2], ambiguous[2]; /* the pairs are by decimal mark */
    bool grouped[2];       /* a clear numeral of that mark had its thousands parted */
    bool counts, has_zero; /* all that it holds are small whole numbers; one of them is 0 */

    /* From its role. */
    enum decimal_mark decimal;
    size_t baseline_word; /* among `values` */
};

struct sheet {
    struct origin *origin;
    struct arena *arena;
    const struct origin_request *request;
    struct sheet_file file;
    struct sheet_row header;
    struct column *columns; /* header.count of them */
    size_t row_count;       /* of trials */

    struct column **factors, **metrics; /* as many as the record has */
    struct column *round, *cause;       /* or NULL */
};

/* Sets the separator, the header and the columns' `usually_filled`. */
bool sheet_find_layout(struct sheet *sheet, struct error *err);
/* Gives roles to the columns that the header or the request names. */
bool sheet_name_columns(struct sheet *sheet, struct error *err);
/* Whether HEADING, a cleaned field, is that of a metric which the request asks for, or which export marked. */
bool sheet_is_wanted_metric(const struct sheet *sheet, const char *heading);
/* Whether its name is one that people give to a column of notes. */
bool sheet_is_notes(const struct column *column);
bool sheet_survey(struct sheet *sheet, struct error *err);
/* Fills the record's factors and metrics. */
bool sheet_assign_roles(struct sheet *sheet, struct error *err);
/* Sets column->decimal, or says why the column's numbers cannot be trusted. */
bool sheet_check_numbers(const struct sheet *sheet, struct column *column, struct error *err);
/* The record's each_trial. */
bool sheet_each_trial(const struct record *record, const struct record_query *query, record_visitor *visit,
                      void *context, struct error *err);

enum row_kind {
    ROW_TRIAL,
    ROW_NOTHING, /* empty, a rule, the header or what stands above it */
    ROW_REMARK,  /* a comment, a footnote or a total */
};
size_t sheet_count_filled(const struct sheet_row *row);
enum row_kind sheet_row_kind(const struct sheet *sheet, const struct sheet_row *row);
/* What a cleaned field of COLUMN is filed under in its `values`. It may point into SCRATCH. */
const char *sheet_value_key(const struct column *column, const char *text, struct buffer *scratch);
/* The factor's level for the WORDth of its `values`: the baseline moves to the front. */
static inline uint16_t sheet_level_of(const struct column *column, size_t word)
{
    return (uint16_t)(word == column->baseline_word ? 0 : word + (word < column->baseline_word));
}
/* Fills ERR with "FILE: row 3, column 2 (rps): ..." and yields false. */
#define sheet_refuse(...) (sheet_complain(__VA_ARGS__), error_false())
void sheet_complain(const struct sheet *sheet, size_t row, size_t column, struct error *err, const char *format, ...)
    PRINTF_LIKE(5);

#endif
