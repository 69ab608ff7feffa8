/* A service's `user`: running it as another account than the login's.
 *
 * Root starts it and then becomes the account, with no sudo or PAM in between, so it keeps its id
 * (remote/host/process.sh) and its variables. It owns its TRIAL_DIR, and can read its FILES_DIR and BUILD_DIR. */
#ifndef EXPERIMENTS_TRIAL_ACCOUNT_H
#define EXPERIMENTS_TRIAL_ACCOUNT_H

#include "experiments/roles/deployment.h"
#include "experiments/trial/recorder.h"

struct account;

/* Finds the account, and makes the service's TRIAL_DIR. *ACCOUNT is NULL for a service without `user`, and the calls
 * below then do nothing. Call account_close whatever this returns. */
bool account_open(const struct deployment *service, struct recorder *recorder, struct account **account,
                  struct error *err);
/* Turns SPEC into one that runs as the account. */
void account_wrap(const struct account *account, struct process_spec *spec);
/* Removes that TRIAL_DIR. */
bool account_close(struct account *account, struct error *err);

#endif
