#include "experiments/analysis/number.h"

#include <math.h>

const char *tier_name(enum tier tier)
{
    static const char *const names[] = {"measured", "predicted", "assumed", "unknown"};
    return names[tier];
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_UNKNOWN] = "unknown",   [VERDICT_UNDECIDED] = "undecided", [VERDICT_INDEPENDENT] = "independent",
        [VERDICT_SYNERGY] = "synergy",   [VERDICT_OVERLAP] = "overlap",     [VERDICT_EQUIVALENT] = "equivalent",
        [VERDICT_BETTER] = "better",     [VERDICT_WORSE] = "worse",         [VERDICT_UNCHANGED] = "unchanged",
        [VERDICT_IMPROVED] = "improved", [VERDICT_REGRESSED] = "regressed", [VERDICT_DEPENDS] = "depends",
        [VERDICT_HIGHER] = "higher",     [VERDICT_LOWER] = "lower",
    };
    return names[verdict];
}

struct number number_unknown(void)
{
    struct number number = {.tier = TIER_UNKNOWN};
    number.est = number.se = number.df = number.lo = number.hi = number.p = number.p_holm = NAN;
    number.pct = number.pct_lo = number.pct_hi = number.unmeasured = number.weight_squares = NAN;
    return number;
}

struct number number_measured(double est)
{
    struct number number = number_unknown();
    number.tier = TIER_MEASURED;
    number.est = est;
    number.unmeasured = 0;
    return number;
}

bool number_known(const struct number *number)
{
    return number->tier != TIER_UNKNOWN;
}

bool number_has_interval(const struct number *number)
{
    return !isnan(number->se);
}

bool number_interacts(const struct number *number)
{
    return number->verdict == VERDICT_SYNERGY || number->verdict == VERDICT_OVERLAP;
}
