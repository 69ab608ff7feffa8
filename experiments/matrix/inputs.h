/* The files of this machine that a matrix refers to. */
#ifndef EXPERIMENTS_MATRIX_INPUTS_H
#define EXPERIMENTS_MATRIX_INPUTS_H

#include "base/names.h"
#include "experiments/matrix/matrix.h"

struct matrix_inputs {
    struct names declared; /* files and folders that a key such as `files` or `build.source` gives */
    struct names named;    /* files whose absolute path is a word of a command, an argument or a variable */
};

struct matrix_inputs matrix_inputs(const struct matrix *matrix, struct arena *arena);

#endif
