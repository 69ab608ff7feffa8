/* What `analyze`'s flags change in a data set that has been read. */
#ifndef CMD_OVERRIDES_H
#define CMD_OVERRIDES_H

#include "cmd/command.h"
#include "experiments/analysis/dataset.h"

/* Applies --factors, --baseline, --cost, --better, --scale, --margin and --alpha. *DATA may be replaced. */
bool overrides_apply(const struct invocation *call, struct dataset **data, struct error *err);
/* --factors alone. A CSV file has had it applied as it was read. */
bool overrides_select_factors(const struct invocation *call, struct dataset **data, struct error *err);

#endif
