/* For the commands that change a stored run. */
#ifndef CMD_STORED_H
#define CMD_STORED_H

#include "cmd/command.h"
#include "store/store.h"

/* Opens for writing the store of the first operand, a [FILE.db:]RUN. A file without that run is left as it is. */
bool stored_open_to_change(const struct invocation *call, struct store **store, struct store_run *run,
                           struct error *err);

#endif
