/* The EC2 instances that a command would launch. */
#ifndef EXPERIMENTS_VALIDATE_BILL_H
#define EXPERIMENTS_VALIDATE_BILL_H

#include "experiments/design/design.h"

enum bill_scope {
    BILL_ROUNDS, /* every test bed, for the planned time */
    BILL_EACH,   /* one of each test bed's `count` */
    BILL_FIRST,  /* one of the first */
};

struct bill {
    size_t instances;
    double planned_s;      /* NAN if unknown, as `instance_hours` then is */
    double instance_hours; /* of load and boots */
    double most_hours;     /* if all live until their deadlines */
    const char *text;      /* all of it in sentences; NULL with no instances */
};

struct bill bill_of(const struct plan *plan, enum bill_scope scope, struct arena *arena);

#endif
