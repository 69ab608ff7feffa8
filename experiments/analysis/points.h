/* A data set, in the model's terms. */
#ifndef EXPERIMENTS_ANALYSIS_POINTS_H
#define EXPERIMENTS_ANALYSIS_POINTS_H

#include "experiments/analysis/dataset.h"
#include "experiments/model/model.h"

/* With its factors, and no points. */
struct model_request points_request(struct arena *arena, const struct dataset *data);
/* With a point for each row that has a finite one of VALUES, in the rows' order. A point's `time` is its row. */
struct model_request points_of_trials(struct arena *arena, const struct dataset *data, const double *values);
/* A guess at the variance of a trial, for values on the analysis scale whose size is about LEVEL. */
double points_usual_noise(const struct dataset *data, double level);

#endif
