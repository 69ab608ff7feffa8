/* What a stored run's matrix says about its metrics, in `load.metrics`. */
#ifndef EXPERIMENTS_DATASET_STORED_KINDS_H
#define EXPERIMENTS_DATASET_STORED_KINDS_H

#include "experiments/record/record.h"

/* Sets the record's `metric_kinds` and `metric_units`, once it has its metrics. */
void stored_kinds_fill(const struct store_run *run, struct record *record, struct arena *arena);

#endif
