/* The report's last section: the matrix, and the commands that give the report again. */
#ifndef EXPERIMENTS_REPORT_PAGE_RECIPE_H
#define EXPERIMENTS_REPORT_PAGE_RECIPE_H

#include "experiments/report/page/document.h"
#include "experiments/report/profiles/profiles.h"

void recipe_add_to(struct document *document, const struct document_format *format, const struct writeup *writeup,
                   const struct profiles *profiles);

#endif
