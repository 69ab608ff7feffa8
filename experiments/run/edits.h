/* What has been edited since a run began. Its identity leaves out what lies behind links and the files that commands
 * name, and can never change, so those are kept beside it, in the run's state. */
#ifndef EXPERIMENTS_RUN_EDITS_H
#define EXPERIMENTS_RUN_EDITS_H

#include <time.h>

#include "experiments/matrix/matrix.h"
#include "store/store.h"

struct edits {
    struct arena *arena;
    struct input_file {
        const char *path, *name; /* NAME is relative to the matrix where it can be, so that a checkout may move */
        const char *hex;         /* NULL once it has changed under the run */
        bool named;              /* by a command */
        struct timespec modified;
    } * files;
    size_t count;
};

/* Reads the matrix's local files as they are now. */
bool edits_open(struct edits *edits, const struct matrix *matrix, struct arena *arena, struct error *err);
/* Reads just one of them, into edits that have only their arena set. */
bool edits_add_declared(struct edits *edits, const struct matrix *matrix, const char *path, struct error *err);
/* Records with RUN those that it has no record of, and which are watched no longer. */
bool edits_store(const struct edits *edits, struct store *store, int64_t run, struct error *err);
/* *CHANGED names the files that differ from RUN's record, and with RESOLVED, the keys of that text which differ from
 * RUN's; NULL if nothing does. */
bool edits_since(const struct edits *edits, struct store *store, const struct store_run *run, const char *resolved,
                 const char **changed, struct error *err);
/* A named file that has changed while the run was going on, or NULL. It may be the run's own output, so it is watched
 * no longer; call edits_store. */
const char *edits_next_written(struct edits *edits);

#endif
