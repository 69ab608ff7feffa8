/* What a load tool does not say, or says wrongly, whichever tool it is. */
#ifndef EXPERIMENTS_LOAD_DOUBTS_H
#define EXPERIMENTS_LOAD_DOUBTS_H

#include "experiments/load/job.h"

/* Puts before the client's command a look at its connections, late in the phase. */
void doubts_watch_connections(const struct job *job, struct job_client *client, const struct phase *phase);
/* Counts those that were never served as errors, and flags the trial. */
void doubts_count_unserved(struct job *job, struct job_client *client);
/* Flags requests that were sent again, and latencies that cannot be right, which it also removes from TOTAL. */
void doubts_review(struct job *job, struct reading *total);

#endif
