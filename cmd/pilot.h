/* What `run --pilot` prints. */
#ifndef CMD_PILOT_H
#define CMD_PILOT_H

#include "cmd/command.h"
#include "experiments/run/run.h"

bool pilot_print(const struct invocation *call, const struct plan *plan, const struct run_outcome *outcome,
                 struct error *err);

#endif
