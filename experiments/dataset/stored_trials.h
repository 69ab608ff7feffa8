/* A stored run's trials in the record's form. */
#ifndef EXPERIMENTS_DATASET_STORED_TRIALS_H
#define EXPERIMENTS_DATASET_STORED_TRIALS_H

#include "experiments/record/record.h"

/* The record's each_trial, where `reader` is the origin. */
bool stored_each_trial(const struct record *record, const struct record_query *query, record_visitor *visit,
                       void *context, struct error *err);

#endif
