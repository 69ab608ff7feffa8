/* The kernel's command line, and a cell's `kernel_args` as changes to it. */
#ifndef REMOTE_TUNINGS_CMDLINE_H
#define REMOTE_TUNINGS_CMDLINE_H

#include "base/tree.h"

struct cmdline {
    const char **words;
    size_t count;
};

/* What ARGUMENT, an item of `kernel_args`, puts on the command line: nothing, NAME, or NAME=VALUE for each value. */
void cmdline_add_argument(struct cmdline *line, const struct node *argument, struct arena *arena);
/* OWN, as /proc/cmdline gave it, less what the boot loader adds and what ARGUMENTS name, with ARGUMENTS and the words
 * of EXTRA before any "--". */
struct cmdline cmdline_compose(const char *own, const struct node *arguments, const char *extra, struct arena *arena);

#endif
