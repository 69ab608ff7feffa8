/* The programs that perfexp itself runs on a role's host. */
#ifndef EXPERIMENTS_BED_NEEDS_H
#define EXPERIMENTS_BED_NEEDS_H

#include "base/names.h"
#include "experiments/roles/role.h"

/* Adds those for its own builds and for the tunings of the role NAME, at any level of any factor. */
void needs_of_role(const struct matrix *matrix, const char *name, size_t clients, struct names *programs);

#endif
