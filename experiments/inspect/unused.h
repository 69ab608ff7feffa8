/* Levels that only set variables which nothing is seen to use. */
#ifndef EXPERIMENTS_INSPECT_UNUSED_H
#define EXPERIMENTS_INSPECT_UNUSED_H

#include "base/names.h"
#include "experiments/matrix/matrix.h"

/* The words, of the kind that can name a variable, in the matrix's values and in its local files. */
struct names unused_gather_words(const struct matrix *matrix, struct arena *arena);
/* A sentence, if CELL differs from itself with FACTOR at its baseline only in variables that are not among WORDS. */
const char *unused_explain(const struct matrix *matrix, const struct cell *cell, size_t factor,
                           const struct names *words, struct arena *arena);

#endif
