/* Which cells need a host to be booted with kernel arguments of their own. */
#ifndef EXPERIMENTS_ROLES_BOOTS_H
#define EXPERIMENTS_ROLES_BOOTS_H

#include "experiments/design/design.h"
#include "remote/testbeds/testbed.h"

/* The factors whose levels differ in what needs a reboot. */
uint64_t boots_factors(const struct matrix *matrix);
/* Whether any cell needs a reboot of HOST, which is one of the open TESTBED's; with two NULLs, of any host. */
bool boots_needed(const struct matrix *matrix, const struct testbed *testbed, const struct host *host);

#endif
