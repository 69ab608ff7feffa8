/* The values of a matrix's `secrets`, which are variables of this process. */
#ifndef EXPERIMENTS_MATRIX_SECRETS_H
#define EXPERIMENTS_MATRIX_SECRETS_H

#include "experiments/matrix/matrix.h"

/* ERROR_INPUT if one is not set. */
bool secrets_check(const struct matrix *matrix, struct error *err);
/* The value of the Nth, or "". */
const char *secrets_value(const struct matrix *matrix, size_t n);
/* TEXT with *** for every secret, for the terminal. The store does its own masking. */
const char *secrets_mask(const struct matrix *matrix, const char *text, struct arena *arena);
/* The same for an error's message. Returns false. */
bool secrets_mask_error(const struct matrix *matrix, struct error *err);
/* A sentence, if masking would damage the matrix itself; else NULL. */
const char *secrets_warning(const struct matrix *matrix, struct arena *arena);

#endif
