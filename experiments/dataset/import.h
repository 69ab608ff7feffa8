/* Keeping a CSV file as a run. */
#ifndef EXPERIMENTS_DATASET_IMPORT_H
#define EXPERIMENTS_DATASET_IMPORT_H

#include "experiments/analysis/dataset.h"
#include "experiments/record/record.h"
#include "store/store.h"

/* Adds RECORD's trials to STORE as a finished run, whole or not at all, and sets run->id. DATA is RECORD's data set,
 * whose metric, baselines, costs and settings become the run's. RUN brings the name, label, command and `better`. */
bool import_record(const struct record *record, const struct dataset *data, struct store *store, struct store_run *run,
                   struct error *err);

#endif
