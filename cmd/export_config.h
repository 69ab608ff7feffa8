/* `perfexp export --config`. */
#ifndef CMD_EXPORT_CONFIG_H
#define CMD_EXPORT_CONFIG_H

#include "cmd/command.h"

bool export_config(const struct invocation *call, struct error *err);

#endif
