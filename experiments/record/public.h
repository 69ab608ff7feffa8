/* A record for publishing: without host names, addresses, user names, paths, boot ids and kernel command lines. */
#ifndef EXPERIMENTS_RECORD_PUBLIC_H
#define EXPERIMENTS_RECORD_PUBLIC_H

#include "experiments/record/record.h"
#include "experiments/record/redactor.h"

/* Drops those facts, and hides such things in all other text, that of the trials too. Call it before a data set is
 * filled from RECORD, so that no finding or chart can hold one either. */
void record_make_public(struct record *record, struct arena *arena);

#endif
