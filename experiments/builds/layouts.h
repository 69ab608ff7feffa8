/* What the analysis has to know of a matrix's builds, to allow for the luck of their layouts. */
#ifndef EXPERIMENTS_BUILDS_LAYOUTS_H
#define EXPERIMENTS_BUILDS_LAYOUTS_H

#include "experiments/builds/build.h"

/* Sets `layouts` in FACTORS, which are the matrix's. Returns the fewest layouts of a build that has several, or 0. */
size_t layouts_survey(const struct matrix *matrix, struct factor *factors);

#endif
