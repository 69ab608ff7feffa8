/* A worker is a process that holds one bed and runs the trials that its coordinator orders; message.h has their
 * conversation. It never touches the store. */
#ifndef EXPERIMENTS_RUN_WORKER_H
#define EXPERIMENTS_RUN_WORKER_H

#include "experiments/bed/bed.h"

/* Serves until it is dismissed, fails or is interrupted, and then restores the hosts. REQUEST needs no listener. */
void worker_serve(int socket, const struct bed_request *request);

#endif
