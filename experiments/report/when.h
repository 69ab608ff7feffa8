/* Conditions in words. */
#ifndef EXPERIMENTS_REPORT_WHEN_H
#define EXPERIMENTS_REPORT_WHEN_H

#include "experiments/analysis/analysis.h"

/* "with basicAuth but without tls", "without tls", "with all 4 other changes"; for a root, "everywhere". */
const char *when_text(struct arena *arena, const struct analysis *part, const struct condition *condition);

#endif
