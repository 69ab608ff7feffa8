/* The rows of a matrix: its own, joined with those that other modules bring. */
#ifndef EXPERIMENTS_MATRIX_ROWS_H
#define EXPERIMENTS_MATRIX_ROWS_H

#include "experiments/matrix/matrix.h"

#define DEFAULT_TESTBED "lab"

/* Each is a SCHEMA_MAP. */
struct matrix_rows {
    struct schema file;
    struct schema base;  /* the sections */
    struct schema patch; /* the sections that a patch may hold */
    struct schema cell;  /* what matrix_resolve gives */
    bool paths_exist;    /* a path in a section that leads nowhere is a problem */
};

struct matrix_rows rows_join(const struct matrix_request *request, struct arena *arena);
/* Adds to MAP each key of ROWS that it lacks and that has a fallback. */
void rows_fill_defaults(const struct schema *rows, struct node *map, struct arena *arena);
/* Turns nulls into the empty lists and mappings that they stand for, and makes local paths absolute. With
 * PATHS_EXIST, a path that leads nowhere is a problem. */
void rows_settle(const struct schema *row, struct node *node, bool paths_exist, struct problems *problems);

#endif
