/* What the two kinds of origin fill in, for this module's own files. */
#ifndef EXPERIMENTS_DATASET_READER_H
#define EXPERIMENTS_DATASET_READER_H

#include <stdio.h>

#include "experiments/dataset/origin.h"
#include "store/store.h"

#define ORIGIN_USUAL_METRIC "rps"

enum {
    ORIGIN_MOST_FAILURES = 1000
};

struct origin {
    struct arena *arena;
    struct record record;
    const char *title;
    const char **metrics; /* origin_metrics */
    size_t metric_count;

    bool linear;    /* the request asks for that scale */
    bool has_flags; /* a file has a column of them, or a run some */

    FILE *stream; /* of a CSV file */
    struct store *store;
    const struct store_run *run; /* with `store` */
};

/* Each finds `metrics` holding the parts of the request's list, if it has one. */
bool reader_open_csv(struct origin *origin, const struct origin_request *request, struct error *err);
bool reader_open_run(struct origin *origin, const struct origin_request *request, struct error *err);

/* Makes NAME the only one of `metrics`. */
void origin_set_metric(struct origin *origin, const char *name);
/* CODE is that of the finding. The result lasts until the next note is added. */
struct dataset_note *origin_note(struct origin *origin, const char *code, const char *format, ...) PRINTF_LIKE(3);
/* A note's key in the store, for the NUMBERth note of an imported file, and what a key says of its note. */
const char *origin_note_key(struct arena *arena, const struct dataset_note *note, size_t number);
void origin_note_stored(struct origin *origin, struct store_note stored);

#endif
