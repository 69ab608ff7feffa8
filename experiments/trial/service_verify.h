/* A service's `verify`: the user's own commands, which prove a setting that perfexp cannot read by itself. */
#ifndef EXPERIMENTS_TRIAL_SERVICE_VERIFY_H
#define EXPERIMENTS_TRIAL_SERVICE_VERIFY_H

#include "experiments/roles/deployment.h"
#include "experiments/trial/recorder.h"

/* The rows of a SCHEMA_EITHER. */
extern const struct schema service_verify_forms[];
/* Refuses an `expect` that names none of the service's VARIABLES. */
void service_verify_check(const struct role *service, const struct variables *variables, struct problems *problems);

/* Once it is ready. */
bool service_verify(const struct deployment *service, struct recorder *recorder, struct error *err);
/* After the load: only the commands that have an `expect`. */
bool service_verify_again(const struct deployment *service, struct recorder *recorder, struct error *err);

#endif
