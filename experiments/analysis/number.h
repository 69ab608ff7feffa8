/* The one kind of answer that an analysis gives. NAN stands for "no value" in every field. */
#ifndef EXPERIMENTS_ANALYSIS_NUMBER_H
#define EXPERIMENTS_ANALYSIS_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

/* From the strongest to the weakest. */
enum tier {
    TIER_MEASURED,  /* from cells that were run */
    TIER_PREDICTED, /* by the model, whose ignorance is in its interval */
    TIER_ASSUMED,   /* supposes that no changes interact; it has no interval */
    TIER_UNKNOWN,
};

enum verdict {
    VERDICT_NONE, /* this kind of number gets none */
    VERDICT_UNKNOWN,
    VERDICT_UNDECIDED,
    VERDICT_INDEPENDENT, /* of interactions */
    VERDICT_SYNERGY,
    VERDICT_OVERLAP,
    VERDICT_EQUIVALENT, /* of effects */
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_DEPENDS, /* within the margin on average, but not under every condition */
    VERDICT_HIGHER,  /* of effects on a metric that has no good direction */
    VERDICT_LOWER,
    VERDICT_UNCHANGED, /* of a value in two runs */
    VERDICT_IMPROVED,
    VERDICT_REGRESSED,
};

struct number {
    enum tier tier;
    double est, se, df, lo, hi, p; /* on the analysis scale, with the metric's own sign */
    double pct, pct_lo, pct_hi;    /* 25 for +25% */
    double unmeasured;             /* the share of its weight that lies on cells that were not run */
    double weight_squares;         /* its variance, if each cell's mean has a variance of 1 */
    double ignorance;              /* the part of `se` that only more cells would lessen */
    const struct model_sum *sum;   /* what it is, in an analysis to DEPTH_VERDICTS of a chosen design; else NULL */
    double p_holm;
    enum verdict verdict;
    size_t rounds_needed; /* when undecided: about how many rounds in all would tell; 0 if none would */
};

/* As JSON spells them; NULL for VERDICT_NONE. */
const char *tier_name(enum tier tier);
const char *verdict_name(enum verdict verdict);

struct number number_unknown(void);
/* Wholly from cells that were run, and with no interval yet. */
struct number number_measured(double est);
bool number_known(const struct number *number);
bool number_has_interval(const struct number *number);
/* Whether its verdict is synergy or overlap. */
bool number_interacts(const struct number *number);

#endif
