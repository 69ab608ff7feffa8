/* How a command on a host ended, for messages. */
#ifndef EXPERIMENTS_BUILDS_OUTCOME_H
#define EXPERIMENTS_BUILDS_OUTCOME_H

#include "remote/host/process.h"

/* "exited with status 3: ITS LAST WORDS", from its error output if it has any. */
const char *outcome_describe(struct arena *arena, const struct process_run *run);

#endif
