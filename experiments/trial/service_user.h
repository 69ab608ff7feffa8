/* A service's `user`: running it as another account than the login's.
 *
 * Root starts it and then becomes the account, with no sudo or PAM in between, so it keeps its id
 * (remote/host/process.sh) and its variables. It owns its TRIAL_DIR, and can read its FILES_DIR and BUILD_DIR. */
#ifndef EXPERIMENTS_TRIAL_SERVICE_USER_H
#define EXPERIMENTS_TRIAL_SERVICE_USER_H

#include "experiments/roles/deployment.h"
#include "experiments/trial/recorder.h"

struct service_user;

/* Finds the account, and makes the service's TRIAL_DIR. *USER is NULL for a service without `user`, and the calls
 * below then do nothing. Call service_user_close whatever this returns. */
bool service_user_open(struct deployment *service, struct recorder *recorder, struct service_user **user,
                       struct error *err);
/* "UID:GID" of the account, or "" if the service runs as the login. */
const char *service_user_owner(const struct service_user *user);
/* Turns SPEC into one that runs as the account. */
void service_user_wrap(const struct service_user *user, struct process_spec *spec);
/* Removes that TRIAL_DIR. */
bool service_user_close(struct service_user *user, struct error *err);

#endif
