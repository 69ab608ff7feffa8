/* Files compiled into the program. The build gives each module that has scripts or other data a table named
 * MODULE_files, such as remote_files, which ends with a NULL path. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <assert.h>
#include <stddef.h>
#include <string.h>

struct embedded_file {
    const char *path; /* from the root of the source tree */
    const char *text; /* NUL-terminated */
    size_t length;
};

/* PATH must be in FILES. */
static inline const char *embedded_text(const struct embedded_file *files, const char *path)
{
    while (files->path && strcmp(files->path, path) != 0)
        files++;
    assert(files->path);
    return files->text;
}

#endif
