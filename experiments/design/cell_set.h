/* A set of cells, packed so that a million take a few megabytes. Private to this module. */
#ifndef EXPERIMENTS_DESIGN_CELL_SET_H
#define EXPERIMENTS_DESIGN_CELL_SET_H

#include "experiments/design/design.h"

/* A cell is `width` bytes: its levels, each in as few bits as it needs, the first factor's foremost. */
struct cell_set {
    size_t factor_count, width;
    unsigned bits[MATRIX_MAX_FACTORS];
    struct buffer packed;
    size_t count;
    bool sorted; /* and so without repeats */
};

/* Ends with cell_set_release or cell_set_keep. */
struct cell_set cell_set_new(const struct matrix *matrix);
/* False once there are surely more than MATRIX_MAX_CELLS. */
bool cell_set_add(struct cell_set *set, const struct cell *cell);
/* Sorts, and removes repeats. */
void cell_set_sort(struct cell_set *set);
/* Moves a sorted set into ARENA, where it can only be read. */
struct cell_set *cell_set_keep(struct cell_set *set, struct arena *arena);
void cell_set_release(struct cell_set *set);

#endif
