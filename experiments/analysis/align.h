/* Two data sets, rewritten to have the same factors, levels and metrics. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_ALIGN_H
#define EXPERIMENTS_ANALYSIS_ALIGN_H

#include "experiments/analysis/dataset.h"

/* A factor that only one of them has is held at its baseline, and a note says so. ERROR_INPUT if they share no
 * metric, or both have factors and share none. */
bool align_datasets(const struct dataset *const sources[2], const struct dataset *aligned[2], struct error *err);

#endif
