/* What `export` and `report` share. */
#ifndef CMD_PUBLISHING_H
#define CMD_PUBLISHING_H

#include "cmd/source.h"
#include "experiments/report/page/page.h"
#include "experiments/report/writeup.h"

/* --public */
extern const struct flag public_flags[];

/* SOURCE and the call's --order, --cell and --pair. */
struct writeup publishing_writeup(const struct invocation *call, const struct source *source);
/* The metrics to show side by side: those that were asked for if they are several, else all that the source has. */
bool publishing_all_metrics(const struct source *source, bool secondary, const struct analyses **out,
                            struct error *err);
/* Fails if writing PATH would destroy the source or the database. */
bool publishing_check_target(const struct invocation *call, const char *path, struct error *err);
/* Sets the request's format and stem by PATH's extension. */
bool publishing_choose_format(struct arena *arena, const char *path, struct page_request *request, struct error *err);
bool publishing_write_files(struct arena *arena, const char *path, const struct page_file *files, size_t count,
                            struct error *err);

#endif
