/* Checks of how a cell's roles fit together, and onto a test bed. */
#ifndef EXPERIMENTS_VALIDATE_SERVICES_H
#define EXPERIMENTS_VALIDATE_SERVICES_H

#include "experiments/design/design.h"
#include "experiments/roles/role.h"

/* Mappings from a service's name to what the first cell that has it says of it. */
struct services {
    struct node *all;
    struct node *with_host; /* those that have a host of their own in some cell */
};

/* Those of all the plan's cells, in problems->arena. Refuses a `setup` that differs between cells. */
struct services services_gather(const struct plan *plan, struct problems *problems);
/* Refuses an unknown host, a variable that is taken, and ports or tunings that clash on one of TESTBED's hosts. */
void services_check_cell(const struct matrix *matrix, const struct node *settings, const struct roles *roles,
                         const struct services *services, const struct node *testbed, struct problems *problems);

#endif
