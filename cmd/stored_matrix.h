/* The matrix that is stored with a run, read again for the settings of one of its cells. */
#ifndef CMD_STORED_MATRIX_H
#define CMD_STORED_MATRIX_H

#include "cmd/source.h"
#include "experiments/roles/role.h"
#include "store/store.h"

/* CELL_NAME is one of the run's cells, as in "a=on"; "" is the baseline. */
bool stored_matrix_read(const struct store_run *run, const char *cell_name, struct arena *arena,
                        const struct matrix **matrix, struct cell *cell, struct error *err);
/* The error for settings in which a secret's value was stored as ***. */
bool stored_matrix_refuse_masked(const struct store_run *run, struct error *err);
/* The role that was typed after --host. */
bool stored_matrix_role(const struct roles *roles, const char *typed, struct arena *arena, const struct role **role,
                        struct error *err);

/* A call's SOURCE and its --cell, which is by default the recommended one. */
struct stored_cell {
    struct source source;
    struct store *store;
    struct store_run run;
    const struct matrix *matrix;
    struct cell cell;
    const char *name; /* the levels that are no baseline, or "baseline" */
    struct roles roles;
};

/* After true, call stored_cell_close. */
bool stored_cell_open(const struct invocation *call, struct stored_cell *self, struct error *err);
/* Fails if a setting of the role's host has been damaged by the masking of a secret. */
bool stored_cell_check(const struct stored_cell *self, const char *role, struct arena *arena, struct error *err);
void stored_cell_close(struct stored_cell *self);

#endif
