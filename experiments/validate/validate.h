/* All that can be checked of a matrix without a host, across the modules that carry it out. */
#ifndef EXPERIMENTS_VALIDATE_VALIDATE_H
#define EXPERIMENTS_VALIDATE_VALIDATE_H

#include "experiments/design/design.h"

/* A request that holds the rows of every module, and nothing else yet. */
struct matrix_request validate_rows(void);
/* Checks a plan's cells against the rows, against one another and against each test bed. Sets its
 * `reboot_factors`, `build_factors`, `services` and `service_hosts`. */
void validate_plan(struct plan *plan, struct problems *problems);

#endif
