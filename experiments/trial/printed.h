/* `METRIC name value` lines in what hooks and services printed. */
#ifndef EXPERIMENTS_TRIAL_PRINTED_H
#define EXPERIMENTS_TRIAL_PRINTED_H

#include "experiments/trial/recorder.h"

/* Records those in LOG, which WHO printed, such as "the server". Of two values the later is kept, but one of the load's
 * stays. HOST is NULL, or the name of one of several clients that all print the same names. A malformed line is a note.
 */
void printed_record(struct recorder *recorder, const char *who, const char *host, const char *log);

#endif
