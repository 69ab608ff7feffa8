/* Finds a load tool's program on a client. */
#ifndef EXPERIMENTS_LOAD_PROGRAM_H
#define EXPERIMENTS_LOAD_PROGRAM_H

#include "experiments/load/tool.h"

struct program {
    const char *path;    /* NULL for a `load.command` */
    const char *version; /* as it prints it; NULL for perfexp's own, which costs no round trip */
};

/* With a `load.build`, the program must come from that build: the host's own copy never stands in for it. */
bool program_find(struct arena *arena, const struct tool *tool, const struct deployment *client,
                  struct program *program, struct error *err);

#endif
