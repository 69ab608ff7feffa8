/* A trial's server, from its start to its stop. */
#ifndef EXPERIMENTS_TRIAL_SERVICE_H
#define EXPERIMENTS_TRIAL_SERVICE_H

#include "experiments/trial/trial.h"

/* Returns once the first client has had a right answer from that very process. With `server: none` it does nothing. */
bool server_start(struct trial *trial, struct error *err);
/* Adds its log and what it reported to the trial. Fails if it had ended by itself, or an option was not in force;
 * *DIED then tells the first apart, since a server's death is the cause of whatever else went wrong. */
bool server_stop(struct trial *trial, bool *died, struct error *err);

#endif
