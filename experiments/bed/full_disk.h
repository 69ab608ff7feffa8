/* On a full disk a shell says "I/O error" or nothing at all, and whichever step came next takes the blame. */
#ifndef EXPERIMENTS_BED_FULL_DISK_H
#define EXPERIMENTS_BED_FULL_DISK_H

#include "remote/testbeds/testbed.h"

/* For a step that failed: adds to ERR each host that has no room left in its work folder. Returns false. */
bool full_disk_explain(const struct testbed *testbed, struct error *err);

#endif
