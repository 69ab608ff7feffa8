/* What `export` and `report` share. */
#ifndef CMD_PUBLISHING_H
#define CMD_PUBLISHING_H

#include "cmd/source.h"
#include "experiments/report/writeup.h"

/* SOURCE and the call's --order, --cell and --pair. */
struct writeup publishing_writeup(const struct invocation *call, const struct source *source);
/* The metrics to show side by side: those that were asked for if they are several, else all that the source has. */
bool publishing_all_metrics(const struct source *source, const struct analyses **out, struct error *err);
/* Fails if writing PATH would destroy the source or the database. */
bool publishing_check_target(const struct invocation *call, const char *path, struct error *err);

#endif
