/* The matrix's `counters`: events that `perf stat` counts for each role. */
#ifndef EXPERIMENTS_TRIAL_COUNTERS_EVENTS_H
#define EXPERIMENTS_TRIAL_COUNTERS_EVENTS_H

#include "experiments/trial/counters/window.h"

struct events;

/* Starts perf for each role, before any load. NAMES is the list in the matrix. ROOTS has, for each role, the process
 * from which all of its own descend, or 0. What a host cannot count is a note. Call events_end whatever it returns. */
bool events_begin(const struct window *window, const struct node *names, const long *roots, struct events **events,
                  struct error *err);
/* Stops perf. If MEASURED, the window is filled in, and the counts within it are recorded. EVENTS may be NULL. */
bool events_end(struct events *events, const struct window *window, bool measured, struct error *err);

#endif
