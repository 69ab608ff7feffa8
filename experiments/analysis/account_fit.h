/* Least squares for the rules that an account can name. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_ACCOUNT_FIT_H
#define EXPERIMENTS_ANALYSIS_ACCOUNT_FIT_H

#include "experiments/analysis/engine.h"

enum {
    RULE_MAX_EXCEPTIONS = 3
};

/* The cells that were run. A cell's value is the logarithm of its mean, less the mean of those logarithms. */
struct rule_cells {
    struct arena *arena;
    size_t count, change_count;
    double *values;
    double centre;     /* what was taken from them */
    double sign;       /* +1 if higher is better */
    uint16_t *changes; /* those that each cell has, one cell after another */
    size_t *starts;    /* of each cell in `changes`, and one beyond the last */
};

/* A cell's value follows from the sum of a constant and one term for each of its changes. */
enum rule_form {
    FORM_LOGARITHMS_ADD, /* it is that sum */
    FORM_VALUES_ADD,     /* it is the sum's logarithm */
    FORM_INVERSES_ADD,   /* it is minus that */
    FORM_CAPPED,         /* it is the sum, or the cap if that is worse */
};

/* A pair of changes with a term of its own. */
struct rule_exception {
    size_t a, b;
    bool outside; /* the term is added to the value, and not to the sum */
};

struct rule_fit {
    enum rule_form form;
    struct rule_exception exceptions[RULE_MAX_EXCEPTIONS];
    size_t exception_count;
    double *terms;  /* the constant, one for each change, the cap, and then one for each exception */
    double *misses; /* of each cell */
    double squares; /* of those */
};

struct rule_fit rule_fit_of(const struct rule_cells *cells, enum rule_form form);
/* Among the first COUNT cells, which may be more than were fitted. */
size_t rule_fit_count_capped(const struct rule_cells *cells, const struct rule_fit *fit, size_t count);
/* FIT with one exception more. */
struct rule_fit rule_fit_except(const struct rule_cells *cells, const struct rule_fit *fit, size_t a, size_t b);

#endif
