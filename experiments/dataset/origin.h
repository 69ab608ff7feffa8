/* Where numbers come from: a SOURCE, which is a CSV file or a stored run, opened for analysis and write-ups. */
#ifndef EXPERIMENTS_DATASET_ORIGIN_H
#define EXPERIMENTS_DATASET_ORIGIN_H

#include "experiments/analysis/record.h"

struct dataset;
struct origin;

struct origin_request {
    const char *source; /* a CSV file, "-" for standard input, or [FILE.db:]RUN; NULL for the latest run */
    const char *db;     /* the file for a RUN that names none */
    /* The rest is as typed after the flag of that name, or NULL. They settle which of a CSV file's columns is what. */
    const char *metric;           /* names and patterns such as *.rps, parted by commas */
    const char *factors;          /* a,b,c: the factors and their declared order */
    const char *const *baselines; /* each FACTOR=LEVEL[,FACTOR=LEVEL...] */
    size_t baseline_count;
    const char *decimal; /* "point" or "comma", for a CSV file whose numbers could be read either way */
};

/* What a stored run says of its own analysis. A CSV file gives only the metric; the rest is NULL or 0. */
struct origin_settings {
    const char *metric; /* the request's, or else the source's own */
    const char *better; /* "higher", "lower" or NULL; NULL too if the request's metric is not the run's own */
    const char *scale;  /* "log" or "linear" */
    double margin, alpha;
};

/* Everything that it gives lives in ARENA. Whatever is wrong with the source or the request is ERROR_INPUT. */
bool origin_open(const struct origin_request *request, struct arena *arena, struct origin **origin, struct error *err);
/* Takes NULL too. The record's each_trial works until then. */
void origin_close(struct origin *origin);

const struct record *origin_record(const struct origin *origin);
struct origin_settings origin_settings(const struct origin *origin);
/* Sentences on how a CSV file was read, such as the columns that were left out, for a command to print as warnings. */
const char **origin_remarks(const struct origin *origin, size_t *count);

/* The metrics that LIST names: names and patterns, parted by commas. A part that matches none is an error. */
bool origin_match_metrics(const struct origin *origin, const char *list, const char ***names, size_t *count,
                          struct error *err);
/* Fills DATASETS[i] for METRICS[i], in one pass over the trials: factors (baseline first), constraints and rows. */
bool origin_datasets(const struct origin *origin, const char *const *metrics, size_t count, struct dataset *datasets,
                     struct error *err);

#endif
