/* A plan in the analysis's terms. */
#ifndef EXPERIMENTS_DESIGN_COVERAGE_H
#define EXPERIMENTS_DESIGN_COVERAGE_H

#include "experiments/analysis/planning.h"
#include "experiments/design/design.h"

/* The matrix's factors, constraints and settings, with no cells, metrics or rows. */
struct dataset *plan_dataset(const struct matrix *matrix, struct arena *arena);
/* What the limits of an analysis count. Context factors are left out. */
struct plan_size {
    size_t factors, changes, pairs;
};
struct plan_size plan_size_of(const struct matrix *matrix);
/* Reports a plan whose trials could not be analysed. */
void plan_check_size(const struct plan *plan, struct problems *problems);
/* What the plan's cells can answer. False if there are too many cells or levels to work that out at once. */
bool plan_coverage(const struct plan *plan, struct coverage *coverage);

struct rounds_needed {
    enum question question;
    size_t to_clear, to_detect;
};
/* At PILOT's noise, for each main question that the plan can answer. Returns how many of NEEDS it filled. */
size_t plan_rounds_needed(const struct plan *plan, const struct pilot *pilot, struct rounds_needed *needs);

#endif
