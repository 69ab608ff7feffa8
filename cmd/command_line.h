/* The command as it is stored with a run. */
#ifndef CMD_COMMAND_LINE_H
#define CMD_COMMAND_LINE_H

#include "cmd/command.h"

/* Quoted for a shell, and starting with "perfexp" wherever the program lies. */
const char *command_line(const struct invocation *call);

#endif
