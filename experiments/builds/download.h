/* Archives from URLs, kept in the controller's cache under their checksums. */
#ifndef EXPERIMENTS_BUILDS_DOWNLOAD_H
#define EXPERIMENTS_BUILDS_DOWNLOAD_H

#include "base/arena.h"

/* Gives the PATH of a tar archive whose checksum is SHA256, in lower case, and that unpacks inside its own folder.
 * Nothing is asked of URL if the cache has it. Any other content is ERROR_INPUT, and is not kept. */
bool download_archive(struct arena *arena, const char *url, const char *sha256, const char **path, struct error *err);

#endif
