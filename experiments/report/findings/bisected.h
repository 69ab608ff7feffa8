/* What a bisection found, as sentences and as JSON. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_BISECTED_H
#define EXPERIMENTS_REPORT_FINDINGS_BISECTED_H

#include <jansson.h>

#include "experiments/analysis/bisection.h"
#include "experiments/report/findings/text.h"
#include "store/rows/run.h"

struct bisected {
    const struct bisection *result;
    const struct store_source *commits;
    size_t commit_count, trials;
    int64_t run;
    bool out_of_budget;
};

void bisected_print(const struct screen *screen, const struct bisected *bisected);
json_t *bisected_json(struct arena *arena, const struct bisected *bisected);

#endif
