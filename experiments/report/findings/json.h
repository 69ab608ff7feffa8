/* Analyses as JSON. docs/json.md lists the keys, which are stable. The caller owns what is returned. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_JSON_H
#define EXPERIMENTS_REPORT_FINDINGS_JSON_H

#include <jansson.h>

#include "experiments/analysis/comparison.h"
#include "experiments/report/findings/findings.h"
#include "experiments/report/writeup.h"

/* What `analyze`, `orderings` and `compare` print for --format json. */
json_t *findings_json(struct arena *arena, const struct analyses *analyses);
/* Fails if one of the write-up's orders is wrong. */
bool orderings_json(const struct writeup *writeup, json_t **out, struct error *err);
json_t *comparison_json(struct arena *arena, const struct comparison *comparison);

#endif
