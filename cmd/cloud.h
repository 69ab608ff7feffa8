/* What a command does before and after it uses EC2 test beds. With none, these do nothing. */
#ifndef CMD_CLOUD_H
#define CMD_CLOUD_H

#include "cmd/command.h"
#include "experiments/design/design.h"

/* --yes and --keep. */
extern const struct flag cloud_flags[];

enum cloud_scope {
    CLOUD_ROUNDS, /* every pair of every test bed, for the planned time */
    CLOUD_EACH,   /* one pair of each test bed */
    CLOUD_FIRST,  /* one pair of the first */
};

struct cloud_bill {
    size_t instances;
    double planned_s;      /* NAN if unknown, as `instance_hours` then is */
    double instance_hours; /* of load and boots */
    double most_hours;     /* if all live until their deadlines */
    const char *text;      /* all of it in sentences; NULL with no instances */
};

struct cloud_bill cloud_bill(const struct plan *plan, enum cloud_scope scope, struct arena *arena);
/* Shows the bill and gets consent. Call it before interrupt_catch, and before any worker starts. */
bool cloud_begin(const struct invocation *call, const struct plan *plan, enum cloud_scope scope, struct error *err);
/* Once the test beds are closed: removes what they could not, and says what is kept. OK is how the work went, with
 * its error in ERR. It returns that, or false if instances may be left. */
bool cloud_end(const struct invocation *call, bool ok, struct error *err);

#endif
