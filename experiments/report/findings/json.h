/* Analyses as JSON. docs/method.md lists the keys, which are stable. The caller owns what is returned. */
#ifndef EXPERIMENTS_REPORT_FINDINGS_JSON_H
#define EXPERIMENTS_REPORT_FINDINGS_JSON_H

#include <jansson.h>

#include "experiments/analysis/analysis.h"

/* What `analyze --format json` prints. */
json_t *findings_json(struct arena *arena, const struct analyses *analyses);

#endif
