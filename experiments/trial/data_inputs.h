/* What a `data` command depends on: the variables and files that it names, and those that they name in turn. Cells that
 * differ only in others share their data. */
#ifndef EXPERIMENTS_TRIAL_DATA_INPUTS_H
#define EXPERIMENTS_TRIAL_DATA_INPUTS_H

#include "experiments/bed/local_files.h"
#include "experiments/roles/deployment.h"

struct data_inputs {
    struct variables variables; /* the only ones that the command is to see */
    const char *text;           /* differs whenever what it makes may; it holds secrets */
};

struct data_inputs data_inputs_of(const struct deployment *service, const char *command,
                                  const struct local_files *local, struct arena *arena);

#endif
