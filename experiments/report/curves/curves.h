/* Charts of the whole data set, across its contexts, and their tables. They ignore the part that they are given. */
#ifndef EXPERIMENTS_REPORT_CURVES_CURVES_H
#define EXPERIMENTS_REPORT_CURVES_CURVES_H

#include "experiments/report/charts/charts.h"
#include "experiments/report/tables/tables.h"

chart_drawer chart_curve, chart_tradeoff, chart_load_curve, chart_timeline;
table_builder tables_curve, tables_tradeoff, tables_load_curve, tables_timeline;
/* This one is of its part alone. */
chart_drawer chart_shapes;

#endif
