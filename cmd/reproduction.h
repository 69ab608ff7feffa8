/* The commands that a write-up gives its reader. */
#ifndef CMD_REPRODUCTION_H
#define CMD_REPRODUCTION_H

#include "cmd/command.h"
#include "experiments/report/writeup.h"

/* From the flags of CALL, and those of the command that made the record. */
struct writeup_commands reproduction_commands(const struct invocation *call, const struct record *record);

#endif
