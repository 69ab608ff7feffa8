/* What tracer.js needs to show a cell: its trials, and what was read back on its hosts. As with the explorer, the page
 * only shows text that was made here. */
#ifndef EXPERIMENTS_REPORT_PAGE_TRACER_H
#define EXPERIMENTS_REPORT_PAGE_TRACER_H

#include "experiments/report/formats/code_spans.h"
#include "experiments/report/writeup.h"

/* *DATA is JSON that is safe inside <script>. */
bool tracer_data(const struct writeup *writeup, const struct code_spans *spans, const char **data, struct error *err);

#endif
