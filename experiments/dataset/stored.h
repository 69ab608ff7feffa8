/* The record of a stored run. */
#ifndef EXPERIMENTS_DATASET_STORED_H
#define EXPERIMENTS_DATASET_STORED_H

#include "experiments/record/reader.h"
#include "store/store.h"

/* Reads run ID of origin->store. METRIC is the request's. */
bool stored_read(struct origin *origin, int64_t id, const char *metric, struct error *err);
/* The key in the store of the NUMBERth note of an imported file, from which its code is read back. */
const char *stored_note_key(struct arena *arena, const struct dataset_note *note, size_t number);

/* stored_kinds.c: sets the record's `metric_kinds` and `metric_units`, once it has its metrics. */
void stored_kinds_fill(const struct store_run *run, struct record *record, struct arena *arena);

/* stored_trials.c: the record's each_trial, where `reader` is the origin. */
bool stored_each_trial(const struct record *record, const struct record_query *query, record_visitor *visit,
                       void *context, struct error *err);

#endif
