/* The local files that trials send to the hosts again and again. A run's identity holds what they were when it began,
 * so one that is edited meanwhile must not be measured. */
#ifndef EXPERIMENTS_BED_LOCAL_FILES_H
#define EXPERIMENTS_BED_LOCAL_FILES_H

#include "base/tree.h"

/* Set `matrix_path` and leave the rest zero; release the arena afterwards. */
struct local_files {
    const char *matrix_path; /* the matrix is no part of a folder that holds it */
    struct arena arena;
    struct node *digests; /* by path */
};

/* Remembers a file or folder the first time, and later is ERROR_INPUT if it holds something else. */
bool local_files_check(struct local_files *files, const char *path, struct error *err);

#endif
