/* One choice within one context. Private to this module. */
#ifndef EXPERIMENTS_CHOICE_TURN_H
#define EXPERIMENTS_CHOICE_TURN_H

#include "experiments/analysis/objective.h"
#include "experiments/choice/choice.h"

struct context_memory {
    struct arena arena;
    const struct objective *objective; /* only its models' parameters may be read */
    const double *model_start;
    size_t fitted_afresh; /* at so many rows */
    size_t settled;       /* one more than the rows at which no verdict was open, or 0 */
};

struct turn {
    struct dataset *data; /* without the context factors, and with one metric */
    struct arena *arena;
    struct allowed allowed;
    size_t budget, spent; /* of this context; `spent` counts what is running too */
    const uint16_t **running;
    size_t running_count;
    size_t running_confirmations; /* of those */
    uint64_t costly;
    struct random random;
    struct context_memory *memory;
    struct batch batch; /* the answer */
};

/* turn.c */
void turn_add(struct turn *turn, const uint16_t *levels);
/* The cells that are running, and then those of the batch. */
const uint16_t *turn_pending(const struct turn *turn, size_t index);

/* How many cells the batch should have, given that the design would like WANTED and may have MOST. */
size_t turn_size(const struct turn *turn, size_t wanted, size_t most);
/* An allowed cell at random, which has the batch's levels of the costly factors. NULL if none was found. */
const uint16_t *turn_random_cell(struct turn *turn);
/* A cell like that, made of a random share of the factors at their TARGETS, and the rest at their baselines. */
const uint16_t *turn_random_set(struct turn *turn, const uint16_t *targets);
/* The cell nearest to the baseline that is allowed and has not always failed. NULL if none was found. */
const uint16_t *turn_reference(struct turn *turn);
/* Fills the batch with the opening trials, which need no model, if COUNT of those have not yet been run. */
bool turn_open(struct turn *turn, size_t count, size_t most);
/* With those that are running. */
size_t turn_trials_of(const struct turn *turn, const uint16_t *levels);
/* Whether the models should be fitted from nothing, and not from where they were. */
bool turn_fits_afresh(struct turn *turn);

void search_choose(struct turn *turn);
bool adaptive_choose(struct turn *turn, struct error *err);
/* Adds BEST with two changes at once, each of which is worse by itself, if there is such a cell to try. */
void search_add_double_change(struct turn *turn, const struct objective *objective, const uint16_t *best);

#endif
