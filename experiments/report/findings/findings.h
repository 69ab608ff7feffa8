/* An analysis in plain sentences, with no markup. They hold users' text as typed, so a renderer must escape them. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_FINDINGS_H
#define EXPERIMENTS_REPORT_FINDINGS_FINDINGS_H

#include "experiments/analysis/analysis.h"
#include "experiments/report/findings/topics.h"

struct finding {
    enum topic topic;
    enum finding_kind kind;
    const char *code; /* docs/json.md lists them, and they are stable */
    const char *text;
};

/* The most useful first, and the cautions last. Long lists are cut short, and say how many they leave out. */
struct findings {
    struct finding *items;
    size_t count;
};

/* All that there is to say of a data set, each note once. With several parts, a sentence names its own. */
struct findings findings_of(struct arena *arena, const struct analyses *analyses);
/* Those of one part, without the data set's notes. */
struct findings findings_of_part(struct arena *arena, const struct analysis *part);
/* "rps, higher is better; 40 trials of 8 cells in 5 rounds; log scale, 95% intervals, 5% margin" */
const char *findings_basis(struct arena *arena, const struct analyses *analyses);

#endif
