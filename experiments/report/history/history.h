/* A history as sentences, a table, a chart, a page and JSON. */
#ifndef EXPERIMENTS_REPORT_HISTORY_HISTORY_H
#define EXPERIMENTS_REPORT_HISTORY_HISTORY_H

#include <jansson.h>

#include "experiments/record/run_history.h"
#include "experiments/report/charts/svg.h"
#include "experiments/report/findings/text.h"
#include "experiments/report/page/page.h"

struct findings history_findings(struct arena *arena, const struct run_history *past);
/* "rps in the mean of 4 cells, higher is better; 30 runs; log scale, 95% intervals, 5% margin" */
const char *history_basis(struct arena *arena, const struct run_history *past);
/* With more than MOST runs, it has the latest, and those at a step or far from the rest. */
struct table history_table(struct arena *arena, const struct run_history *past, size_t most);
void history_draw(const struct run_history *past, struct svg *svg);
void history_print(const struct screen *screen, const struct run_history *past);
json_t *history_json(struct arena *arena, const struct run_history *past);
/* As page_write does. Of REQUEST it reads the format, the stem and the command. */
void history_page(struct arena *arena, const struct run_history *past, const struct page_request *request,
                  struct page_file **files, size_t *count);

/* A point with its interval, as history_shown has them. */
struct interval history_interval(const struct history *history, const struct number *number);

#endif
