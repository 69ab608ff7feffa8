/* MATRIX and its flags, read, planned and checked as far as is possible without a host. */
#ifndef CMD_EXPERIMENT_H
#define CMD_EXPERIMENT_H

#include "cmd/command.h"
#include "experiments/validate/validate.h"

/* --set, --without, --only and --testbed. */
extern const struct flag experiment_flags[];

/* Loads the file that the first operand names, into call->arena. Its mistakes are all printed, and the error is then
 * ERROR_INPUT. */
bool experiment_load(const struct invocation *call, const struct plan **plan, struct error *err);
/* Likewise, as if each of SETS, which end with NULL, had been given to --set last. ADDED is a factor that they
 * add, which --only must not hold; or NULL. */
bool experiment_load_with(const struct invocation *call, const char *const *sets, const char *added,
                          const struct plan **plan, struct error *err);
/* Test beds without an experiment: those of --testbed, else that of the matrix or test bed file PATH. One of the two
 * must be given. */
bool experiment_load_testbeds(const struct invocation *call, const char *path, const struct node ***testbeds,
                              size_t *count, struct error *err);

#endif
