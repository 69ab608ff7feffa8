/* The local files that trials send to the hosts again and again. A run's identity holds what they were when it began,
 * so one that is edited meanwhile must not be measured. */
#ifndef EXPERIMENTS_BED_LOCAL_FILES_H
#define EXPERIMENTS_BED_LOCAL_FILES_H

#include "base/tree.h"

/* Zero is ready for use; release the arena afterwards. */
struct originals {
    struct arena arena;
    struct node *digests; /* by path */
};

/* Remembers a file or folder the first time, and later is ERROR_INPUT if it holds something else. MATRIX is the path of
 * the matrix, which is no part of a folder. */
bool originals_check(struct originals *originals, const char *path, const char *matrix, struct error *err);

#endif
