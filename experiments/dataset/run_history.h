/* From the stored runs of one name to their history. */
#ifndef EXPERIMENTS_DATASET_RUN_HISTORY_H
#define EXPERIMENTS_DATASET_RUN_HISTORY_H

#include "experiments/record/run_history.h"
#include "store/store.h"

/* The runs of the name that have finished, or ended in failure; oldest first. */
bool run_history_list(struct store *store, const char *name, struct arena *arena, struct store_run **runs,
                      size_t *count, struct error *err);

struct run_history_request {
    const struct store_run *runs;
    size_t count;
    /* Its factors, settings and metrics stand for those of every run. Several metrics give their geometric mean. */
    const struct dataset *frame;
    const uint16_t *cell;
    const struct dataset_term *change;
};

/* Fills all of OUT but `name` and `subject`, in the frame's arena. */
bool run_history_read(struct store *store, const struct run_history_request *request, struct run_history *out,
                      struct error *err);
/* run_history_changes.c: adds what differs between two runs. */
bool run_history_add_changes(struct store *store, const struct store_run *before, const struct store_run *after,
                             struct arena *arena, struct run_history_changes *changes, struct error *err);

#endif
