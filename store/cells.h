/* The rows of the table `cells`, for the store's own files. */
#ifndef STORE_CELLS_H
#define STORE_CELLS_H

#include "store/sql.h"

/* Both return the row's id. */
int64_t cells_add(struct store *store, int64_t run, const struct store_cell *cell, bool planned);
int64_t cells_find_or_add(struct store *store, int64_t run, const struct store_cell *cell);
/* Reads two columns: name and levels. */
struct store_cell cells_get(struct sql_rows *rows, struct arena *arena);

#endif
