/* A service's `container`: the service inside Docker or Podman.
 *
 * The container's processes are given the id of the process that starts it (remote/host/process.sh), and the engine's
 * own are not. So the service is watched, measured and signalled like any other, and the engine's time and memory are
 * not counted as the service's. The container itself is an entry in the journal. */
#ifndef EXPERIMENTS_TRIAL_CONTAINER_H
#define EXPERIMENTS_TRIAL_CONTAINER_H

#include "experiments/bed/local_files.h"
#include "experiments/trial/service_proof.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema container_rows[];

/* Touches no host. NULL for a service without `container`, with which the calls below do nothing. */
struct container *container_open(const struct deployment *service, struct recorder *recorder);

/* Turns SPEC, which would start the service on the host, into one that starts it in a container. The image's tag is
 * resolved once for a run, and pulled if the host lacks it. Call container_remove whatever this returns. */
bool container_wrap(struct container *container, struct local_files *local_files, struct process_spec *spec,
                    struct error *err);
/* Sets *WHY_NOT until the service listens. An engine accepts connections to a published port before that. */
bool container_listens(struct container *container, const char **why_not, struct error *err);
/* After service_prove_process: its network and seccomp profile are the ones asked for. */
bool container_prove(struct container *container, struct error *err);
bool container_remove(struct container *container, struct error *err);

#endif
