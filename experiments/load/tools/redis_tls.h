/* `load.tls` as redis-benchmark and redis-cli take it. */
#ifndef EXPERIMENTS_LOAD_TOOLS_REDIS_TLS_H
#define EXPERIMENTS_LOAD_TOOLS_REDIS_TLS_H

#include "experiments/load/job.h"

/* Quoted for a shell, each after a space; "" without TLS. */
const char *redis_tls_flags(const struct job *job, const struct job_client *client);

#endif
