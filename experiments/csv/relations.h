/* How the values of some columns go together. */
#ifndef EXPERIMENTS_CSV_RELATIONS_H
#define EXPERIMENTS_CSV_RELATIONS_H

#include "experiments/csv/sheet.h"

/* The different rows that the file has in those columns. A blank is the value after a column's last. */
struct relations {
    struct arena *arena;
    struct column **columns;
    size_t column_count;
    struct relation_row *rows;
    size_t row_count;
};

/* Walks the file. RELATIONS has its arena and columns, none of which is `too_varied`. */
bool relations_read(const struct sheet *sheet, struct relations *relations, struct error *err);
/* Whether rows that agree in all COUNT of CAUSES also agree in COLUMN. *GROUPS is how many such sets of rows there
 * are. */
bool relations_follows(const struct relations *relations, const struct column *column, struct column *const *causes,
                       size_t count, size_t *groups);
/* Whether COLUMN's values are spread over FACTOR's levels far from evenly. */
bool relations_is_uneven(const struct relations *relations, const struct column *column, const struct column *factor);

#endif
