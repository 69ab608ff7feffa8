/* The combinations that a part may average over: those that no constraint forbids, and that hold no level which always
 * fails. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_ALLOWED_H
#define EXPERIMENTS_ANALYSIS_ALLOWED_H

#include "experiments/analysis/dataset.h"

#define ALLOWED_NOT_RUN (UINT32_MAX - 1)
#define ALLOWED_NEVER UINT32_MAX

/* A combination's number is the sum of its levels, each times its factor's stride. */
struct allowed {
    const struct dataset *data;
    struct dataset_exclusion *exclusions;
    size_t exclusion_count;

    /* For each combination, its place among the cells that were run, or one of the two values above. NULL if all are
     * allowed, or if too many were not run to list them. */
    uint32_t *places;
    uint32_t strides[DATASET_MAX_FACTORS];
    uint32_t *combinations; /* the allowed ones */
    size_t combination_count;
};

/* PLACES holds the place of each of DATA's cells, or DATASET_NONE. */
struct allowed allowed_of(const struct dataset *data, struct dataset_term *failing, size_t failing_count,
                          const size_t *places);
bool allowed_has(const struct allowed *allowed, const uint16_t *levels);

/* These need `places`. */
size_t allowed_level(const struct allowed *allowed, size_t combination, size_t factor);
/* What a change adds to a combination's number, modulo SIZE_MAX + 1. */
size_t allowed_step(const struct allowed *allowed, struct dataset_term change);
/* Counts the combinations that have none of one or two CHANGES and can take each and both. OUT, unless it is NULL,
 * receives them. */
size_t allowed_origins(const struct allowed *allowed, const struct dataset_term *changes, size_t count, uint32_t *out);

#endif
