/* From the stored runs of one name to their history. */
#ifndef EXPERIMENTS_DATASET_SERIES_H
#define EXPERIMENTS_DATASET_SERIES_H

#include "experiments/record/series.h"
#include "store/store.h"

/* The runs of the name that have finished, or ended in failure; oldest first. */
bool series_list(struct store *store, const char *name, struct arena *arena, struct store_run **runs, size_t *count,
                 struct error *err);

struct series_request {
    const struct store_run *runs;
    size_t count;
    /* Its factors, settings and metrics stand for those of every run. Several metrics give their geometric mean. */
    const struct dataset *model;
    const uint16_t *cell;
    const struct dataset_term *change;
};

/* Fills all of OUT but `name` and `subject`, in the model's arena. */
bool series_read(struct store *store, const struct series_request *request, struct series *out, struct error *err);
/* series_changes.c: adds what differs between two runs. */
bool series_add_changes(struct store *store, const struct store_run *before, const struct store_run *after,
                        struct arena *arena, struct series_changes *changes, struct error *err);

#endif
