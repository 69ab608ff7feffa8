/* The scripts of this module, which the build compiles into the program. */
#ifndef REMOTE_EMBEDDED_H
#define REMOTE_EMBEDDED_H

#include "base/embedded.h"

extern const struct embedded_file remote_files[];

/* PATH is from the root of the source tree. */
static inline const char *remote_script(const char *path)
{
    return embedded_text(remote_files, path);
}

#endif
