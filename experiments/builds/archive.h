/* Tar archives that are safe to unpack, whatever a host's own tar would let through. */
#ifndef EXPERIMENTS_BUILDS_ARCHIVE_H
#define EXPERIMENTS_BUILDS_ARCHIVE_H

#include "base/error.h"

/* ERROR_INPUT unless the local file is a tar archive that can write nothing outside the folder it is unpacked in: no
 * absolute name, no "..", no hard link to either, no device, and nothing at or below one of its own symbolic links. */
bool archive_check(const char *path, struct error *err);

#endif
