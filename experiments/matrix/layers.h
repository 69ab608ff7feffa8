/* The factors as they are declared, and how those that vary map onto them. Private to this module. */
#ifndef EXPERIMENTS_MATRIX_LAYERS_H
#define EXPERIMENTS_MATRIX_LAYERS_H

#include "experiments/matrix/rows.h"

struct matrix_layers {
    struct matrix_rows rows;
    struct matrix_factor *declared;
    size_t count;
    size_t order[MATRIX_MAX_FACTORS];   /* in which patches apply: as declared, but after what they override */
    size_t varying[MATRIX_MAX_FACTORS]; /* each one's index in matrix->factors, or SIZE_MAX if it is held */
    const struct matrix_level *held[MATRIX_MAX_FACTORS];
};

/* factors.c: fills matrix->factors with all that FACTORS declares. False if they cannot be made out. */
bool factors_read(struct matrix *matrix, const struct node *factors, struct problems *problems);
/* factors.c: "FACTOR_NAME". */
const char *factor_variable(const char *name, struct arena *arena);
/* range.c: the values of a factor with a `range`, the baseline first; more of them if it is SEARCHED. NULL if it has
 * problems. */
struct node *range_values(const struct node *factor, bool searched, struct problems *problems);
extern const struct schema range_rows[];
/* constraints.c: reads `exclude`, `requires` and `overrides`, and orders the layers. */
void constraints_read(struct matrix *matrix, const struct node *file, struct problems *problems);
/* without.c: takes out the levels that --without names and those that can then never run, and holds the factors that
 * are left with one. False if no cell is left. */
bool without_apply(struct matrix *matrix, struct problems *problems);
/* without.c: adds to the matrix's --without every factor that the list ONLY lacks. */
void without_all_but(struct matrix *matrix, const char *only, struct problems *problems);
/* testbeds.c: NODE is a word, a path or a mapping. NULL if it has problems. */
const struct node *testbed_from_node(struct node *node, const struct schema *row, struct problems *problems);
/* set.c: applies one --set to the file's tree, before it is checked. */
void set_apply(const struct schema *row, struct node *file, const char *assignment, struct problems *problems);
/* no_effect.c: reports each --set and !unset that can have no effect. */
void no_effect_check(const struct matrix *matrix, struct problems *problems);

#endif
