/* One service of a trial, from its start to its stop. */
#ifndef EXPERIMENTS_TRIAL_SERVICE_H
#define EXPERIMENTS_TRIAL_SERVICE_H

#include "experiments/bed/local_files.h"
#include "experiments/roles/deployment.h"
#include "experiments/trial/recorder.h"

/* Set the first four, and leave the rest zero. */
struct service {
    struct deployment *deployment;   /* whose `process` is set while the service runs */
    const struct deployments *peers; /* all of the trial's, of which the first client probes it */
    struct recorder *recorder;
    struct local_files *local_files;
    struct service_user *user;   /* or NULL */
    struct container *container; /* or NULL */
    const char *identity;        /* the token with which this perfexp-server answers */
};

/* Once its files are placed, and before any hook. Call service_clean_up after the last hook, whatever it returns. */
bool service_prepare(struct service *service, struct error *err);
bool service_clean_up(struct service *service, struct error *err);

/* Returns once that very process has given a right answer. For a role that runs nothing, it does nothing. Call
 * service_stop whatever it returns. */
bool service_start(struct service *service, struct error *err);
/* Records its log and what it reported. Fails if it had ended by itself, or an option was not in force; *DIED then
 * tells the first apart, since a service's death is the cause of whatever else went wrong. Unless LOAD_FAILED_S
 * is 0, it has until a moment after that time to be seen dying. */
bool service_stop(struct service *service, double load_failed_s, bool *died, struct error *err);

#endif
