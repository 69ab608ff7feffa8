/* What the readers of a CSV file and of a stored run fill in. To all others an origin is opaque. */
#ifndef EXPERIMENTS_RECORD_READER_H
#define EXPERIMENTS_RECORD_READER_H

#include <stdio.h>

#include "experiments/record/record.h"
#include "experiments/record/request.h"

#define ORIGIN_USUAL_METRIC "rps"

enum {
    ORIGIN_MAX_FAILURES = 1000
};

struct origin {
    struct arena *arena;
    struct record record;
    const char *title;
    const char **metrics; /* before the reader, the parts of the request's list, if it has one */
    size_t metric_count;

    const char *limits; /* the request's, or else a run's; or NULL */
    bool limits_asked;  /* they are the request's */
    bool linear;        /* the request asks for that scale */
    bool has_flags;     /* a file has a column of them, or a run some */

    FILE *stream; /* of a CSV file */
    struct store *store;
    const struct store_run *run; /* with `store` */
};

/* Makes NAME the only one of `metrics`. */
void origin_set_metric(struct origin *origin, const char *name);
/* CODE is that of the finding. The result lasts until the next note is added. */
struct dataset_note *origin_note(struct origin *origin, const char *code, const char *format, ...) PRINTF_LIKE(3);

#endif
