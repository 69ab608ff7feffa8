/* A kind of design is one file under kinds/ and one row in design.c. Private to this module. */
#ifndef EXPERIMENTS_DESIGN_KIND_H
#define EXPERIMENTS_DESIGN_KIND_H

#include "experiments/analysis/rules.h"
#include "experiments/design/cell_set.h"

/* Where a design chooses its cells: the changes, at one level of each context factor. A set of changes is a mask of
 * the matrix's factors, and stands for the cell with those at their targets. */
struct space {
    const struct matrix *matrix;
    struct cell context, targets;
    struct rules rules; /* the analysis's own, so that a design runs the very cells that it will look for */
    size_t changes[MATRIX_MAX_FACTORS]; /* the factors that are no context, as declared */
    size_t count;
    uint64_t all;
    struct cell_set *cells;
    bool overflowed; /* there are too many cells, and adding more is of no use */
};

/* What follows the name in `{pair: [a, b]}` or `{permutations: 8}`. All zero for a name alone. */
struct design_argument {
    struct place place;
    size_t factors[MATRIX_MAX_FACTORS];
    size_t count;
    bool incomplete; /* it named a factor that does not vary */
    size_t number;
};

struct design_kind {
    const char *name;
    const char *help;
    bool alone;             /* the name alone selects it */
    struct schema argument; /* a SCHEMA_LIST of factors or a SCHEMA_INTEGER, if it takes one */
    void (*add)(struct space *space, const struct design_argument *argument, struct problems *problems);
    enum choice_goal goal;
};
extern const struct design_kind one_at_a_time_design;

struct space space_new(const struct matrix *matrix, const struct cell *context, const struct cell *targets,
                       struct cell_set *cells, struct arena *arena);
struct cell space_cell(const struct space *space, uint64_t set);
/* Adds nothing that the constraints rule out. */
void space_add(struct space *space, uint64_t set);
/* Adds the cells before and after FACTOR, when it comes as early as it can. */
void space_add_first(struct space *space, size_t factor);
/* SET and the changes that it requires. */
uint64_t space_with_needs(const struct space *space, uint64_t set);
/* The changes that precede FACTOR when it comes as late as it can. */
uint64_t space_before_last(const struct space *space, size_t factor);
/* The rungs of the ladder that takes at each step the earliest of PREFERRED that is allowed next. RUNGS[0] is the empty
 * set; returns how many there are. PREFERRED holds every change. */
size_t space_climb(const struct space *space, const size_t *preferred, uint64_t rungs[MATRIX_MAX_FACTORS + 1]);

/* Calls VISIT, in sorted order, for each allowed combination of the levels of FACTORS, the rest being as in START.
 * Only constraints among FACTORS and FIXED count. False if VISIT says so, or if the search would take too long. */
bool combinations_visit(const struct matrix *matrix, uint64_t factors, uint64_t fixed, const struct cell *start,
                        bool (*visit)(const struct cell *cell, void *context), void *context);

#endif
