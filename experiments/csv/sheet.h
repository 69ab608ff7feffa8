/* A CSV file of trials; docs/csv.md gives the rules. It is read in steps, each in the file of its name:
 *     layout      finds the separator and the header
 *     names       gives roles to the columns that the header or the request names
 *     survey      gathers what each column holds
 *     summaries   and `units` may find rows to skip, and then the survey is made again
 *     outcomes    and `units` find the columns that speak of other columns
 *     factors     decides which of the rest are factors
 *     roles       fills the record, and refuses what is unclear
 *     trials      turns rows into trials as often as it is asked */
#ifndef EXPERIMENTS_CSV_SHEET_H
#define EXPERIMENTS_CSV_SHEET_H

#include "base/word_list.h"
#include "experiments/csv/headings.h"
#include "experiments/csv/numbers.h"
#include "experiments/csv/rows.h"
#include "experiments/csv/words.h"
#include "experiments/record/reader.h"

enum column_role {
    COLUMN_UNDECIDED,
    COLUMN_IGNORED,
    COLUMN_FACTOR,
    COLUMN_METRIC,
    COLUMN_ROUND,
    COLUMN_CAUSE,
    COLUMN_FLAGS,
    COLUMN_BOOT,
    COLUMN_OUTCOME,
    COLUMN_UNIT,
};

/* Why a column is no factor. */
enum left_out {
    LEFT_OUT_NOT,
    LEFT_OUT_EMPTY,
    LEFT_OUT_CONSTANT,
    LEFT_OUT_NOTES,
    LEFT_OUT_COUNTER,
    LEFT_OUT_RESULT,
    LEFT_OUT_VARIED,
    LEFT_OUT_FOLLOWS,
    LEFT_OUT_UNLISTED,
};

enum skip_reason {
    SKIP_SUMMARY,
    SKIP_OTHER_UNIT,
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
    enum heading_kind heading;
    bool declared;        /* a parameter, or among the factors of an exported table */
    bool has_lone_means;  /* some of its names end in _mean, and stand for runs that the file lacks */
    bool marked;          /* the header states its role, as export does */
    bool usually_filled;  /* by most of the first rows */
    const char *baseline; /* that the header states, or NULL */

    /* From the survey, which clears all from here on. */
    struct word_set values; /* those that are not blank, unless it is marked */
    bool too_varied;        /* `values` was given up */
    size_t blanks;
    bool has_numbers, has_missing;
    struct sighting blank, text, plain, clear[2], ambiguous[2]; /* the pairs are by decimal mark */
    bool grouped[2];       /* a clear numeral of that mark had its thousands parted */
    bool counts, has_zero; /* all that it holds are small whole numbers; one of them is 0 */

    /* From its role. */
    enum left_out left_out;
    const struct column *confounded; /* with this factor, though it is left out; or NULL */
    const struct column *units;      /* or NULL */
    struct metric_kind kind;
    enum decimal_mark decimal;
    size_t baseline_word; /* among `values` */
};

/* Rows with one of these values in that column are no trials. */
struct skip {
    size_t column;
    struct word_set values;
};

struct sheet {
    struct origin *origin;
    struct arena *arena;
    const struct origin_request *request;
    struct sheet_file file;
    struct sheet_row header;
    struct column *columns; /* header.count of them */
    size_t row_count;       /* of trials */

    struct column **factors, **metrics;          /* as many as the record has */
    struct column *round, *cause, *flags, *boot; /* or NULL */
    struct column **outcomes;                    /* those that mark some row as failed */
    size_t outcome_count, most_marked_failed;
    bool has_parameters;
    struct skip *skips;
    size_t skip_count;
    struct word first_skipped[SKIP_OTHER_UNIT + 1]; /* its `uses` are those of all that were skipped for that reason */
};

/* Sets the separator, the header and the columns' `usually_filled`. */
bool sheet_find_layout(struct sheet *sheet, struct error *err);
/* Gives roles to the columns that the header or the request names. */
bool sheet_name_columns(struct sheet *sheet, struct error *err);
/* Whether HEADING, a cleaned field, is that of a metric which the request asks for, or which export marked. */
bool sheet_is_wanted_metric(const struct sheet *sheet, const char *heading);
bool sheet_survey(struct sheet *sheet, struct error *err);
void sheet_skip_summaries(struct sheet *sheet);
void sheet_skip_other_units(struct sheet *sheet);
void sheet_skip_rows(struct sheet *sheet, const struct column *column, const struct word *value, enum skip_reason why);
/* Takes _mean off the names of a column that `has_lone_means`. */
void sheet_name_lone_means(struct sheet *sheet, struct column *column);
void sheet_find_outcomes(struct sheet *sheet);
/* Sets every column's `units` and `kind`. */
void sheet_find_units(struct sheet *sheet);
/* Lists `factors`, and gives a role to every other column. */
bool sheet_choose_factors(struct sheet *sheet, struct error *err);
/* Fills the record's factors and metrics. */
bool sheet_assign_roles(struct sheet *sheet, struct error *err);
/* Sets column->decimal, or says why the column's numbers cannot be trusted. */
bool sheet_check_numbers(const struct sheet *sheet, struct column *column, struct error *err);
/* The record's each_trial. */
bool sheet_each_trial(const struct record *record, const struct record_query *query, record_visitor *visit,
                      void *context, struct error *err);

enum row_kind {
    ROW_TRIAL,
    ROW_NOTHING, /* empty, a rule, the header, what stands above it, or one of the `skips` */
    ROW_REMARK,  /* a comment, a footnote or a total */
};
size_t sheet_count_filled(const struct sheet_row *row);
enum row_kind sheet_row_kind(const struct sheet *sheet, const struct sheet_row *row);
/* ROW's field among COLUMN's `values`, or NULL. The buffers are scratch. */
const struct word *sheet_word_in(const struct column *column, const struct sheet_row *row, struct buffer *cleaned,
                                 struct buffer *folded);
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
