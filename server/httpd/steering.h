/* Sends each connection to a worker of the CPU that its first packet arrived on. */
#ifndef SERVER_HTTPD_STEERING_H
#define SERVER_HTTPD_STEERING_H

#include <sched.h>

#include "base/error.h"

/* LISTENER is any member of a group of WORKERS that all listen already. Worker N belongs to cpus_nth(CPUS, N). A CPU
 * with several workers picks one at random, and one with none leaves the choice to the kernel's hash. */
bool steering_attach(int listener, const cpu_set_t *cpus, size_t workers, struct error *err);

#endif
