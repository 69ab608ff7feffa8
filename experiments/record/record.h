/* What a write-up needs of a SOURCE beside its analysis: where the numbers came from, and the trials themselves.
 * It is filled from a stored run or a CSV file. All text is valid UTF-8, and text marked with ? may be NULL. A CSV
 * file has no facts, builds, evidence or artefacts.
 *
 * A `trials` table in CSV reads back to the same analysis if its columns are
 *     trial, round, FACTOR..., metric:NAME...      and any others are named trial:NAME, such as trial:cause,
 * with trial:cause among them, a failed trial's metrics empty and a round of 0 empty. The reader takes one ' off a
 * field that starts with any number of ' and then one of = + - @ tab CR, so the writer must put one before every such
 * field that is no number. The baseline is off, 0, false or no, else the first level in the file, unless the factor's
 * column is named `factor:NAME=BASELINE`: such a column is always a factor, and its levels are neither trimmed nor
 * merged by case. */
#ifndef EXPERIMENTS_RECORD_RECORD_H
#define EXPERIMENTS_RECORD_RECORD_H

#include "experiments/analysis/dataset.h"
#include "store/rows/source.h"

struct record_trial {
    int64_t id;           /* in a CSV file, its row */
    size_t round, repeat; /* round is 0 where there is none */
    const char *cell;
    const uint16_t *levels; /* for each of the record's factors, an index into its levels */
    const char *testbed;
    size_t boot;       /* names its hosts' boot, from 1; 0 if that is unknown, or was not asked for */
    double started_s;  /* since 1970, or 0 if unknown */
    const char *cause; /* ? why it failed */
    /* What it reported. For a measuring trial also by position: values[i] is the record's metrics[i], or NAN. */
    struct store_metric *metrics;
    size_t metric_count;
    const double *values;
    const char **flags;
    size_t flag_count;
    const struct store_evidence *evidence; /* if asked for */
    size_t evidence_count;
    const struct store_series *series; /* if asked for */
    size_t series_count;
    const char *artefact; /* ? the one asked for; it ends with a NUL, but need not be UTF-8 */
};

/* {0} is the measuring trials, failed ones too. An attempt that was replaced is never given. */
struct record_query {
    enum store_purpose purpose;
    const char *cell; /* ? only this cell's */
    bool evidence, boots, series;
    const char *artefact; /* ? a name from base/artefact.h */
};

/* TRIAL lasts until the visitor returns. On false it has filled ERR, and the walk ends. */
typedef bool record_visitor(void *context, const struct record_trial *trial, struct error *err);

struct record {
    const char *source;                             /* for people: "run 3 of perfexp.db", or the CSV file's path */
    const char *name;                               /* the matrix's, or the CSV file's without folder and extension */
    const char *path;                               /* of the database or the CSV file */
    int64_t run;                                    /* 0 for a CSV file */
    const char *uid;                                /* ? tells a stored run from those of other files */
    const char *label, *about, *identity, *version; /* ? */
    const char *command;                            /* ? that reproduces it */
    const char *matrix_path, *matrix_text, *design; /* ? */
    const char *const *sets, *const *withouts;      /* --set and --without, as given */
    size_t set_count, without_count;
    bool finished, imported;
    double started_s, ended_s; /* since 1970, or 0. For a CSV file, started_s is when it was last changed */
    uint64_t seed;
    size_t rounds, first_rounds; /* as planned, and before it was extended; 0 if unknown */
    bool auto_rounds;
    size_t shard, shards; /* both 0 unless it is one shard */
    size_t planned_cells; /* 0 if unknown */
    size_t trial_count;   /* measuring trials, with the failed ones */
    size_t failed_count;

    struct factor *factors; /* all that the source has, which may be more than an analysis uses */
    const char **metrics;
    const struct metric_kind *metric_kinds; /* for each of those */
    bool *secondary;                        /* for each of those, as in struct store_metric; NULL for a CSV file */
    const char *const *metric_units;        /* ? for each; NULL for one whose unit is in its name, or unknown */
    struct store_fact *facts;
    struct store_build *builds;
    struct store_source *sources;
    size_t source_count;
    struct dataset_note *notes;
    struct store_failure *failures; /* in the order in which they first happened; only the first 1,000 */
    struct store_flag_total *flags;
    size_t factor_count, metric_count, fact_count, build_count, note_count, failure_count, flag_count;

    /* Streams trials in the order in which they were run, in constant memory. It may be called any number of times. */
    bool (*each_trial)(const struct record *record, const struct record_query *query, record_visitor *visit,
                       void *context, struct error *err);
    void *reader; /* each_trial's own */

    struct redactor *redactor; /* ? that hid what is private in all of the above; see public.h */
};

/* The number by which findings and charts know a trial: its own, or its row in the file that it came from. */
int64_t record_trial_number(const struct record *record, const struct record_trial *trial);
typedef void record_row_visitor(void *context, size_t row, const struct record_trial *trial);
/* Gives the trial of each row of DATA, which was filled from this record. QUERY only chooses their parts. */
bool record_each_row(const struct record *record, const struct dataset *data, struct record_query query,
                     record_row_visitor *visit, void *context, struct error *err);
/* The position of the metric with that name, or DATASET_NONE. */
size_t record_find_metric(const struct record *record, const char *name);
/* The commit that REF stood for, or NULL. */
const struct store_source *record_source_of_ref(const struct record *record, const char *ref);

#endif
