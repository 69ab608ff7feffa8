/* `server.container`: the server inside Docker or Podman.
 *
 * The container's processes are given the id of the process that starts it (remote/host/process.sh), and the engine's
 * own are not. So the server is watched, measured and signalled like any other, and the engine's time and memory are
 * not counted as the server's. The container itself is an entry in the journal. */
#ifndef EXPERIMENTS_TRIAL_CONTAINER_H
#define EXPERIMENTS_TRIAL_CONTAINER_H

#include "experiments/trial/trial.h"

/* The rows of a SCHEMA_MAP. */
extern const struct schema container_rows[];

/* For a cell without `server.container`, the calls below do nothing. */

/* Turns SPEC, which would start the server on the host, into one that starts it in a container. The image's tag is
 * resolved once for a run, and pulled if the host lacks it. Call container_remove whatever this returns. */
bool container_wrap(struct trial *trial, struct process_spec *spec, struct error *err);
/* An engine accepts connections to a published port before the server does. Sets *WHY_NOT until the server listens. */
bool container_listens(struct trial *trial, const char **why_not, struct error *err);
/* After server_prove_process has found the server's processes: its network and seccomp profile are the ones asked for.
 */
bool container_prove(struct trial *trial, struct error *err);
bool container_remove(struct trial *trial, struct error *err);

#endif
