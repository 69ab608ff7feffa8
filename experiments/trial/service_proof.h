/* Proof that the service which answers is the one that the cell describes. Each step records its evidence. */
#ifndef EXPERIMENTS_TRIAL_SERVICE_PROOF_H
#define EXPERIMENTS_TRIAL_SERVICE_PROOF_H

#include "experiments/roles/deployment.h"
#include "experiments/trial/recorder.h"

/* The service's `preload`, as LD_PRELOAD takes it. */
const char **service_preloads(const struct deployment *service, struct arena *arena, size_t *count);
/* KEY is below the service's own, such as "cpus". WANTED is NULL for what is only observed. */
void service_add_proof(const struct deployment *service, struct recorder *recorder, const char *key, const char *wanted,
                       const char *observed, bool held);

/* Before the start: nothing else listens on its port. */
bool service_prove_port_free(const struct deployment *service, struct recorder *recorder, struct error *err);
/* Once it is ready: the listeners are its own, its `preload` is mapped, and it keeps to its `cpus` and `user`. */
bool service_prove_process(const struct deployment *service, struct recorder *recorder, struct error *err);
/* After the stop: by perfexp-server's LOG, every option was in force. */
bool service_prove_options(const struct deployment *service, struct recorder *recorder, const char *log,
                           struct error *err);
/* After the load, which may have made threads. */
bool service_prove_cpus_kept(const struct deployment *service, struct recorder *recorder, struct error *err);

#endif
