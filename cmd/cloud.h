/* What a command does before and after it uses EC2 test beds. With none, these do nothing. */
#ifndef CMD_CLOUD_H
#define CMD_CLOUD_H

#include "cmd/command.h"
#include "experiments/validate/bill.h"

/* --yes and --keep. */
extern const struct flag cloud_flags[];

/* Shows the bill and gets consent. Call it before interrupt_catch, and before any worker starts. */
bool cloud_begin(const struct invocation *call, const struct plan *plan, enum bill_scope scope, struct error *err);
/* Once the test beds are closed: removes what they could not, and says what is kept. OK is how the work went, with
 * its error in ERR. It returns that, or false if instances may be left. */
bool cloud_end(const struct invocation *call, bool ok, struct error *err);

#endif
