/* What changed between two runs, and the gates for CI. */
#ifndef EXPERIMENTS_ANALYSIS_COMPARISON_H
#define EXPERIMENTS_ANALYSIS_COMPARISON_H

#include "experiments/analysis/analysis.h"

enum compared_value {
    COMPARED_BASELINE,
    COMPARED_ALL_ON,
    COMPARED_MEAN, /* of the cells that both runs measured */
    COMPARED_COUNT,
};

struct compared {
    bool present; /* both runs ran it, and it is not another of the three over again */
    struct amount before, after;
    struct number difference; /* unchanged, improved, regressed or undecided */
    bool now_fails;           /* a cell that worked always fails; that alone makes it `regressed` */
};

/* One metric in one context. Both analyses have the same factors, levels and changes. */
struct compared_part {
    const struct analysis *before, *after;
    size_t common_cells;
    struct compared values[COMPARED_COUNT];
    struct number *effects; /* the difference in each change's effect; these never gate */
    size_t *broken_cells;   /* in after->data: they worked before, and now always fail */
    size_t broken_count;
};

struct comparison {
    const struct dataset *before, *after; /* as aligned; their notes say what could not be matched */
    struct compared_part *parts;
    size_t part_count;
    size_t regressions;
};

/* Factors, levels and metrics are matched by name. BEFORE gives the baseline, the directions and the settings.
 * ERROR_INPUT if nothing can be compared or no difference has an interval, so that neither passes for "no regression".
 */
bool comparison_run(const struct dataset *before, const struct dataset *after, struct comparison *out,
                    struct error *err);

/* The factor of that name among the parts' own; ERROR_INPUT if there is none. */
bool comparison_find_gate(const struct analyses *analyses, const char *name, size_t *factor, struct error *err);
/* ERROR_GATE if, in any part, a level of one of FACTORS is worse than its baseline by more than the margin, or always
 * fails where the baseline works. Else ERROR_INPUT if one of their effects has no interval. */
bool comparison_gate(const struct analyses *analyses, const size_t *factors, size_t count, struct error *err);

#endif
