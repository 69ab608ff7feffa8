/* Proof that the server which gets the load is the one that the cell describes. Each step adds its evidence. */
#ifndef EXPERIMENTS_TRIAL_SERVICE_PROOF_H
#define EXPERIMENTS_TRIAL_SERVICE_PROOF_H

#include "experiments/trial/trial.h"

/* The cell's `preload`, as LD_PRELOAD takes it. */
const char **server_preloads(const struct trial *trial, size_t *count);

/* Before the start: nothing else listens on its port. */
bool server_prove_port_free(struct trial *trial, struct error *err);
/* Once it is ready: the listeners are its own, its `preload` is mapped, and it keeps to its `cpus`. */
bool server_prove_process(struct trial *trial, struct error *err);
/* Runs the cell's `verify`. */
bool server_verify(struct trial *trial, struct error *err);
/* After the stop: by perfexp-server's LOG, every option was in force. */
bool server_prove_options(struct trial *trial, const char *log, struct error *err);

#endif
