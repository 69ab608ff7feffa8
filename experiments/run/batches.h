/* The rounds of a design that chooses its cells as the results come in. Each is a batch: a few cells, which one test
 * bed runs. A batch that is cut short is not taken up again; its trials count, and the next is chosen with them in
 * sight. */
#ifndef EXPERIMENTS_RUN_BATCHES_H
#define EXPERIMENTS_RUN_BATCHES_H

#include "experiments/run/stored_run.h"
#include "experiments/trial/trial.h"

struct batches;

/* The run must have begun. PROGRESS is kept by the caller, but for its `total` and `outlook`. *BATCHES is set whatever
 * it returns, and ends with batches_close. */
bool batches_open(struct batches **batches, struct stored_run *run, size_t worker_count, struct run_progress *progress,
                  struct error *err);
/* As rounds_next. */
bool batches_next(struct batches *batches, size_t worker, struct trial_order *order, bool *found, bool *complete,
                  struct error *err);
/* Forgets the batch of a worker that cannot go on. */
void batches_drop(struct batches *batches, size_t worker);
void batches_close(struct batches *batches);

#endif
