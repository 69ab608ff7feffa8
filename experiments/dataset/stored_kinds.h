/* The kinds of a stored run's metrics: as its matrix says in `load.metrics`, as counters, or else by their names. */
#ifndef EXPERIMENTS_DATASET_STORED_KINDS_H
#define EXPERIMENTS_DATASET_STORED_KINDS_H

#include "experiments/record/record.h"

/* Sets the record's `metric_kinds` and `metric_units`, once it has its metrics. */
void stored_kinds_fill(const struct store_run *run, struct record *record, struct arena *arena);

#endif
