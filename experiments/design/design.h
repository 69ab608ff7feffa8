/* From a matrix to the cells that are run, their names, and their order in each round. */
#ifndef EXPERIMENTS_DESIGN_DESIGN_H
#define EXPERIMENTS_DESIGN_DESIGN_H

#include "experiments/choice/choice.h"
#include "experiments/matrix/matrix.h"

/* Two factors that a `pair` design names. */
struct asked_pair {
    size_t factors[2];
};

/* The planned cells, numbered from 0 in an order that depends only on which cells they are. */
struct plan {
    const struct matrix *matrix;
    const char *design;    /* for people: "first-and-last + ladder" */
    enum choice_goal goal; /* unless it is CHOICE_NONE, the cells are only a sample of those that may run */
    size_t cell_count;
    /* The factors whose levels differ in what needs a reboot. Whoever knows the tunings sets it. */
    uint64_t reboot_factors;
    uint64_t build_factors; /* likewise, in what is built; only with a goal */
    /* Mappings whose keys are the services of all cells, and those that have a host of their own in any. Likewise. */
    const struct node *services, *service_hosts;
    struct asked_pair *asked_pairs;
    size_t asked_pair_count;
    struct cell_set *cells;
};

/* The row of `design`. */
const struct schema *design_row(void);
/* The designs that a name alone selects, ending with NULL. */
const char *const *design_names(void);

/* Plans DESIGN, which is usually matrix->design. It lives in problems->arena. NULL if there are problems. */
struct plan *plan_make(const struct matrix *matrix, const struct node *design, struct problems *problems);
struct cell plan_cell(const struct plan *plan, size_t index);
/* Whether CELL is planned. INDEX may be NULL. */
bool plan_find(const struct plan *plan, const struct cell *cell, size_t *index);

/* Reports two factors that set one thing differently in a planned cell. */
void plan_check_conflicts(const struct plan *plan, struct problems *problems);
/* Does that, and checks resolved cells against the rows: all of a small plan; of a large one, a cell for each level and
 * a seeded sample of the rest. Returns those cells, for further checks, or NULL if one does not fit the rows. */
struct plan *plan_check(const struct plan *plan, struct problems *problems);
/* The factors that change what DESCRIBE says of a resolved cell, next to the baseline or to the all-on cell. */
typedef const char *cell_describer(const void *context, const struct node *settings, struct arena *arena);
uint64_t plan_factors_changing(const struct matrix *matrix, cell_describer *describe, const void *context);
/* A variant is one combination of the levels of FACTORS. Calls VISIT with one planned cell, resolved, for each variant
 * that the plan holds. SETTINGS lasts until VISIT returns. */
typedef bool cell_visitor(void *context, const struct cell *cell, const struct node *settings, struct error *err);
bool plan_each_variant(const struct plan *plan, uint64_t factors, cell_visitor *visit, void *context,
                       struct error *err);

/* Every planned cell once: shuffled boot groups of shuffled cells. Without reboot factors there is one group. */
struct round_order {
    size_t *cells;        /* plan->cell_count indexes */
    size_t *group_starts; /* group g is cells[group_starts[g]] up to cells[group_starts[g + 1]] */
    size_t group_count;
};
/* A pure function of the plan, the matrix's seed and ROUND, which counts from 1. */
struct round_order plan_round(const struct plan *plan, size_t round, struct arena *arena);
/* The cells grouped by their levels of FACTORS, in the plan's own order. */
struct round_order plan_groups(const struct plan *plan, uint64_t factors, struct arena *arena);

/* "o3=on,reno=off", with %, comma and = percent-encoded inside a level. It is "" without factors. */
const char *cell_name(const struct matrix *matrix, const struct cell *cell, struct arena *arena);
/* Reads a name, or what --cell takes: "baseline", or factors in any order, and those left out at their baseline. A
 * mistake is ERROR_INPUT. The cell need be neither planned nor allowed. */
bool cell_parse(const struct matrix *matrix, const char *text, struct cell *cell, struct error *err);
/* Every factor at its target, but context factors at their baseline. */
struct cell cell_all_on(const struct matrix *matrix);
/* The declared ladder: the baseline, then one more change on each rung, after what it requires. */
struct cell *cell_ladder(const struct matrix *matrix, struct arena *arena, size_t *count);

#endif
