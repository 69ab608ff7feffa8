/* What a plan will leave in doubt, said before its trials are spent. */
#ifndef CMD_PLAN_WARNINGS_H
#define CMD_PLAN_WARNINGS_H

#include "experiments/validate/designs.h"

struct plan_warning {
    const char *code; /* that of the finding which the run would give */
    const char *text;
};

struct plan_warnings {
    struct plan_warning *items;
    size_t count;
};

struct plan_warnings plan_warnings_of(const struct design_option *chosen, struct arena *arena);
/* Whether nothing says which way the matrix's metric is better. */
bool plan_guesses_direction(const struct matrix *matrix);

#endif
