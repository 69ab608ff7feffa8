/* The search for the highest rate that meets `slo`, with several clients. Each would find a rate of its own, so perfexp
 * sets one rate for all, and judges their merged latencies. */
#ifndef EXPERIMENTS_LOAD_SEARCH_H
#define EXPERIMENTS_LOAD_SEARCH_H

#include "experiments/load/job.h"

/* Runs PHASE once for each step. Leaves the clients with their readings at the rate found, and their part of slo_rps.
 */
bool search_together(struct job *job, struct phase phase, struct error *err);

#endif
