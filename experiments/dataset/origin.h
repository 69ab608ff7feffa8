/* Where numbers come from: a SOURCE, which is a CSV file or a stored run, opened for analysis and write-ups. */
#ifndef EXPERIMENTS_DATASET_ORIGIN_H
#define EXPERIMENTS_DATASET_ORIGIN_H

#include "experiments/record/record.h"
#include "experiments/record/request.h"

struct origin;
struct store;

/* Everything that it gives lives in ARENA. Whatever is wrong with the source or the request is ERROR_INPUT. */
bool origin_open(const struct origin_request *request, struct arena *arena, struct origin **origin, struct error *err);
/* Likewise for a run of a STORE that is open already. That stays the caller's, so there is nothing to close. */
bool origin_of_run(struct store *store, int64_t run, struct arena *arena, struct origin **origin, struct error *err);
/* Takes NULL too. The record's each_trial works until then. */
void origin_close(struct origin *origin);

/* Opens for reading the store that SOURCE, a [FILE.db:]RUN or NULL, lies in, and finds the run. */
bool origin_find_run(const char *source, const char *db, struct store **store, int64_t *run, struct error *err);

const struct record *origin_record(const struct origin *origin);
/* The parts of the request's `metric`, or else the source's own: one or more. */
const char **origin_metrics(const struct origin *origin, size_t *count);
/* The data set for one name or pattern, or with NULL for the first of origin_metrics. It has the source's own
 * settings, directions, constraints and notes, and each factor's baseline is its first level. */
bool origin_dataset(const struct origin *origin, const char *metric, struct dataset **data, struct error *err);
/* Likewise with every metric, secondary ones last. */
bool origin_dataset_of_all(const struct origin *origin, struct dataset **data, struct error *err);

#endif
