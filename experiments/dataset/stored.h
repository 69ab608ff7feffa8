/* The record of a stored run. */
#ifndef EXPERIMENTS_DATASET_STORED_H
#define EXPERIMENTS_DATASET_STORED_H

#include "experiments/record/reader.h"
#include "store/store.h"

/* Reads run ID of origin->store. METRIC is the request's. */
bool stored_read(struct origin *origin, int64_t id, const char *metric, struct error *err);
/* The key in the store of the NUMBERth note of an imported file, from which its code is read back. */
const char *stored_note_key(struct arena *arena, const struct dataset_note *note, size_t number);

#endif
