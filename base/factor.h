/* A factor as it is planned, stored and analysed. What its levels patch is known only to the matrix. */
#ifndef BASE_FACTOR_H
#define BASE_FACTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct factor {
    const char *name;
    const char *about;   /* or NULL */
    const char **levels; /* in the order declared, or first seen */
    size_t level_count;  /* a factor with one level is held there, and left out of the analysis */
    size_t baseline;     /* 0 in a stored run and in a record */
    bool baseline_fixed; /* the user named it, so it stays even where the baseline cell cannot exist */
    size_t target;       /* the level to take when the data cannot choose; the baseline means the first change */
    double cost;         /* relative effort; 0 means 1 */
    bool context;        /* analysed at each level, never ordered */
    bool commits;        /* its levels are commits, one after another */
    size_t layouts;      /* if its levels differ in a build, the fewest layouts that one of those has; else 0 */
    uint64_t overrides;  /* bit i: this factor overrides a setting of factor i, so they overlap by construction */
};

/* "The factor is at this level", or with `negated` "at any other". */
struct factor_term {
    size_t factor, level;
    bool negated;
};

#endif
