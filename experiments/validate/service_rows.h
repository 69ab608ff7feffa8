/* The keys of `server`, and of each of `services`. */
#ifndef EXPERIMENTS_VALIDATE_SERVICE_ROWS_H
#define EXPERIMENTS_VALIDATE_SERVICE_ROWS_H

#include "experiments/roles/role.h"

/* The rows of a SCHEMA_EITHER: `none`, or a mapping. */
extern const struct schema server_forms[];

/* The row of `services`. */
struct schema services_row(void);

/* Refuses keys of a service that contradict one another. */
void service_check(const struct role *service, struct problems *problems);

#endif
