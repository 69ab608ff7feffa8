/* `load.metrics`: numbers that are taken from a command's output, by a pattern or by a path in JSON. */
#ifndef EXPERIMENTS_LOAD_OUTPUT_METRICS_H
#define EXPERIMENTS_LOAD_OUTPUT_METRICS_H

#include "base/schema.h"
#include "experiments/analysis/metric_kind.h"
#include "experiments/matrix/matrix.h"

/* The row of one metric. */
extern const struct schema output_metric_row;
/* Checks a cell's `load.metrics`, which may be NULL. */
void output_metrics_check(const struct matrix *matrix, const struct node *metrics, struct problems *problems);
/* What the name of the matrix's `metric` says about it, or its `unit` and `better` in `load.metrics`. */
struct metric_kind output_metrics_main_kind(const struct matrix *matrix);

/* METRIC is an item of `load.metrics`. ERRORS is searched only if OUT has no such number. */
bool output_metric_take(const struct node *metric, const char *out, const char *errors, double *value,
                        struct error *err);

#endif
